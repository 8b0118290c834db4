// Charts, as SVG. Their colours come from charts.css, so they follow the theme.
"use strict";

const MARGIN = { left: 52, right: 16, top: 14, bottom: 26 };

// Calls draw(box) with the area inside the margins, and again whenever the width changes.
function chart(label, height, draw) {
  const picture = svg("svg", { width: "100%", height, role: "img", "aria-label": label });
  const holder = html("div.chart", picture);
  new ResizeObserver(([{ contentRect: { width } }]) => {
    const box = { left: MARGIN.left, right: width - MARGIN.right, top: MARGIN.top, bottom: height - MARGIN.bottom };
    picture.replaceChildren(svg("g", width > 0 && draw(box)));
  }).observe(holder);
  return holder;
}

const scale = (low, high, from, to) => (value) => from + (high === low ? 0.5 : (value - low) / (high - low)) * (to - from);
const polyline = (points) => points.map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(1)},${y.toFixed(1)}`).join("");
const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
const gridLine = (box, y, text) => [svg("line.grid", { x1: box.left, x2: box.right, y1: y, y2: y }), label(box.left - 8, y + 4, "end", text)];
const legend = (good, bad, mark = "bad") => html("span.legend", html("i.good"), good, html(`i.${mark}`), bad);

// A rerun of a few vectors is no night: its rate would read as a cliff in the trend.
function comparable(points) {
  const tonight = points.at(-1).judged;
  return points.filter((point) => point.judged > 0 && point.judged * 10 >= tonight);
}

// The highest round percentage that lies below every rate.
function floorOf(points) {
  const least = Math.min(...points.map((point) => 100 * rateOf(point)));
  return [99, 98, 96, 90, 80, 60, 40, 20].find((floor) => floor < least) ?? 0;
}

// A point is {run, passed, judged}; the last is tonight's.
function trendChart(allPoints, height = 170) {
  const points = comparable(allPoints);
  if (points.length === 0) {
    return remark("No run has a verdict yet.");
  }
  const nights = points.map((point) => nightOf(point.run).slice(0, 12));
  const names = new Set(nights).size * 2 > nights.length + 1 ? nights : points.map((point) => `run ${point.run.number}`);
  return chart("Pass rate by run", height, (box) => {
    const floor = floorOf(points);
    const x = scale(0, points.length - 1, box.left + 8, box.right - 8);
    const y = scale(floor, 100, box.bottom, box.top);
    const places = points.map((point, index) => [x(index), y(100 * rateOf(point))]);
    const last = points.length - 1;
    const step = Math.ceil(points.length / Math.max(1, Math.floor((box.right - box.left) / (names === nights ? 120 : 70))));
    const anchor = (index) => (last > 0 && index === last ? "end" : last > 0 && index === 0 ? "start" : "middle");
    const dot = (point, index) =>
      svg(index === last && point.passed < point.judged ? "circle.dot.bad" : "circle.dot",
        { cx: places[index][0], cy: places[index][1], r: index === last ? 5 : points.length > 40 ? 1.5 : 3.5 },
        svg("title", `${runName(point.run)}: ${percent(point)}, ${fraction(point)}`));
    return [
      [floor, (floor + 100) / 2, 100].map((value) => gridLine(box, y(value), `${value}%`)),
      svg("path.area", { d: polyline([[places[0][0], box.bottom], ...places, [places[last][0], box.bottom]]) }),
      svg("path.line", { d: polyline(places) }),
      points.map(dot),
      points.map((point, index) => (last - index) % step === 0 &&
        label(x(index), box.bottom + 19, anchor(index), names[index])),
    ];
  });
}

function sparkline(allPoints) {
  const points = comparable(allPoints);
  if (points.length === 0) {
    return null;
  }
  const x = scale(0, points.length - 1, 4, 136);
  const y = scale(floorOf(points), 100, 21, 4);
  const places = points.map((point, index) => [x(index), y(100 * rateOf(point))]);
  const words = `From ${percent(points[0])} to ${percent(points.at(-1))} over ${plural(points.length, "run")}`;
  return svg("svg.sparkline", { width: 140, height: 24, role: "img" },
    svg("title", words),
    svg("path.line", { d: polyline(places) }),
    svg(rateOf(points.at(-1)) < 1 ? "circle.dot.bad" : "circle.dot", { cx: places.at(-1)[0], cy: places.at(-1)[1], r: 3 }));
}

// A bin is {name, passed, failed}. Each gets two bars, side by side, with their counts.
function histogram(title, bins) {
  const most = Math.max(...bins.flatMap((bin) => [bin.passed, bin.failed]));
  if (most === 0) {
    return remark("No result has this figure.");
  }
  const bar = (tone, count) => count > 0 &&
    html(`div.bar.${tone}`, { style: { height: `${(100 * count) / most}%` } }, html("span", commas(count)));
  return html("div.histogram", { role: "group", "aria-label": title }, bins.map((bin) =>
    html("div.bin", { title: `${bin.name}: ${commas(bin.passed)} passed, ${commas(bin.failed)} failed` },
      html("div.bars", bar("good", bin.passed), bar("bad", bin.failed)),
      html("small", bin.name))));
}

// The axes of a chart of error against input, both logarithmic. Inputs span 76 powers of ten and most ops change near 1,
// so their axis is widest there. Returns the two scales, and the grid and labels to draw.
function errorAxes(box, allErrors) {
  const squeeze = (input) => {
    const exponent = Math.log2(Math.abs(input));
    return Math.sign(input) * (Math.asinh(exponent / 4) + Math.asinh(130 / 4));
  };
  const errors = allErrors.filter((error) => error > 0);
  const high = errors.length ? Math.ceil(Math.log10(Math.max(...errors))) : 0;
  const low = errors.length ? Math.max(high - 9, Math.ceil(Math.log10(Math.min(...errors))) - 2) : -1;
  const x = (input) => scale(squeeze(-3.4e38), squeeze(3.4e38), box.left, box.right)(squeeze(input) || 0);
  const y = (error) => Math.min(box.bottom, scale(low, high, box.bottom, box.top)(Math.log10(error ?? 0)));
  const powers = Array.from({ length: high - low }, (_, index) => high - index).filter((_, index) => high - low < 6 || index % 2 === 0);
  const inputs = box.right - box.left > 700 ? [1e-6, 0.01, 1, 10, 1000, 1e9] : [1, 1e6];
  const short = (value) => (Math.abs(Math.log10(Math.abs(value))) > 3 ? value.toExponential(0).replace("+", "") : figure(value));
  const frame = [
    powers.map((power) => gridLine(box, y(10 ** power), short(10 ** power))),
    label((box.left + box.right) / 2, box.bottom + 21, "middle", "0"),
    inputs.flatMap((input) => [-input, input]).map((input) => label(x(input), box.bottom + 21, "middle", short(input))),
  ];
  return { x, y, frame };
}

// A stretch is [least input, greatest input, absolute error, ULP error, wrong]; `column` picks the error to draw.
function errorChart(stretches, column, unit) {
  return chart(`Largest ${unit} against input`, 220, (box) => {
    const { x, y, frame } = errorAxes(box, stretches.map((stretch) => stretch[column]));
    const bar = (stretch) => {
      const [least, greatest, , , wrong] = stretch;
      const top = Math.min(box.bottom - (wrong ? 6 : 1), y(stretch[column]));
      const place = { x: x(least), width: Math.max(1, x(greatest) + 0.5 - x(least)) };
      return svg(wrong ? "g.stretch.bad" : "g.stretch",
        svg("title", `${figure(least)} to ${figure(greatest)}: ${unit} up to ${figure(stretch[column])}, ${commas(wrong)} wrong`),
        svg("rect", { ...place, y: top, height: box.bottom - top }),
        wrong > 0 && svg("rect.cap", { ...place, y: box.bottom + 3, height: 4 }));
    };
    return [frame, stretches.map(bar)];
  });
}

// A band is [least input, greatest input, largest ULP error, mean ULP error, lost]; `column` picks the error to draw.
// Each of `changes` shades its ranges of inputs.
function beforeAndAfterChart({ before, after }, column, changes) {
  return chart("ULP error against input", 260, (box) => {
    // Errors far below half an ULP would only squeeze the rest.
    const { x, y, frame } = errorAxes(box, [...before, ...after].map((band) => Math.max(band[column], 0.5)));
    const across = (least, greatest) => ({ x: x(least), width: Math.max(2, x(greatest) - x(least)) });
    const curve = (name, bands, row) => bands.length > 0 && [
      svg(`path.curve.${name}`, { d: polyline(bands.flatMap((band) => [band[0], band[1]].map((end) => [x(end), y(band[column])]))) }),
      bands.filter((band) => band[4] > 0).map(([least, greatest, , , lost]) =>
        svg(`rect.lost.${name}`, { ...across(least, greatest), y: box.bottom + row, height: 4 },
          svg("title", `${figure(least)} to ${figure(greatest)}: ${commas(lost)} lost`))),
    ];
    const shade = ({ kind, ranges }) => ranges.map(({ inputs }) =>
      svg(`rect.moved.${kind}`, { ...across(...inputs), y: box.top, height: box.bottom - box.top },
        svg("title", `${figure(inputs[0])} to ${figure(inputs[1])}: ${spaced(kind)}`)));
    return [changes.map(shade), frame, curve("before", before, 6), curve("after", after, 1)];
  });
}

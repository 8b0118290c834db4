// One op: where it fails, how accurate it is, and what was not run.
"use strict";

// A cell is {memory, format, passed, judged, unjudged, not_run}.
function heatMap(op, cells) {
  // A row or column of invalid vectors alone, such as a dtype that the op does not take, would only be noise.
  const legal = cells.filter((cell) => cell.judged + cell.not_run > 0);
  if (legal.length === 0) {
    return remark("No vector of this op has a verdict.");
  }
  const distinct = (key) => [...new Set(legal.map((cell) => cell[key]))];
  const interleaved = (memory) => !memory.includes(" ");
  const memories = distinct("memory").sort((a, b) => interleaved(a) - interleaved(b) || a.localeCompare(b));
  const formats = distinct("format").sort();
  const twoLines = (name) => [name.split(" ")[0], html("small", name.split(" ")[1] ?? "interleaved")];
  const draw = (memory, format) => {
    const cell = cells.find((other) => other.memory === memory && other.format === format);
    if (!legal.includes(cell)) {
      return html("td", html("div.cell.empty", cell ? [commas(cell.unjudged), html("small", "invalid")] : "–"));
    }
    const coverage = cell.not_run > 0 && html("small", `${commas(cell.judged)} of ${commas(cell.judged + cell.not_run)} judged`);
    if (cell.judged === 0) {
      return html("td", html("div.cell.empty", "no verdict", coverage));
    }
    const words = [html("b", `${SIGNS[cell.passed === cell.judged ? "good" : "bad"]} ${percent(cell)}`), html("small", fraction(cell)), coverage];
    if (cell.passed === cell.judged) {
      return html("td", html("div.cell.whole", words));
    }
    const heat = Math.ceil(4 * (1 - rateOf(cell)));
    return html("td", html(`a.cell.heat-${heat}`, { href: vectorsAddress({ op, memory, format }) }, words));
  };
  return html("div.table", html("table.heat",
    html("thead", html("tr", html("td"), formats.map((format) => html("th", { scope: "col" }, twoLines(format))))),
    html("tbody", memories.map((memory) =>
      html("tr", html("th", { scope: "row" }, twoLines(memory)), formats.map((format) => draw(memory, format)))))));
}

function curveCard(curve, tonight) {
  const holder = html("div");
  const draw = (column) => holder.replaceChildren(errorChart(curve.stretches, column, column === 3 ? "ULP error" : "absolute error"));
  draw(3);
  const choice = html("select", { "aria-label": "Kind of error", onchange: (event) => draw(Number(event.target.value)) },
    html("option", { value: 3 }, "ULP error"), html("option", { value: 2 }, "Absolute error"));
  const source = curve.run === tonight.number ? "" : ` From run ${curve.run}, the latest that swept every input.`;
  return card("Error against input", [legend("within tolerance", "has wrong elements", "underlined"), choice],
    holder, remark(`The largest error for each sign and power of two of the input, for ${curve.description}.${source}`));
}

async function opPage(site, name) {
  const op = site.ops.find((other) => other.name === name);
  if (!op) {
    throw new Error(`Run ${site.run.number} has no op called ${name}.`);
  }
  const details = await load(`op-${site.ops.indexOf(op)}`);
  const listed = op.listed > 0 && (await load("vectors")).filter((vector) => vector.op === name);
  return [
    html("div.title", html("div", html("a.back", { href: "#/" }, "← All ops"), html("h1", name))),
    html("div.columns.headline", rateCard(op), card("Trend", null, trendChart(opTrend(site, op)))),
    card("Pass rate by sharding and format", "strategy and orientation down, dtype and layout across", heatMap(name, details.cells)),
    html("div.columns",
      card("PCC", legend("passed", "failed"), histogram("PCC", details.pcc)),
      card("Largest ULP error", legend("passed", "failed"), histogram("Largest ULP error", details.ulp))),
    details.curves.map((curve) => curveCard(curve, site.run)),
    tallyCard("Invalid vectors by rule", details.invalid),
    listed && card("Failures and changes", plural(listed.length, "vector"), vectorTable(byUrgency(listed)).node),
  ];
}

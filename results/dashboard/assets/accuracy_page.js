// How accurate each op is, and where that changed.
"use strict";

const callName = (row) => (row.scalars ? `${row.op}(${row.scalars})` : row.op);
const dtypeName = (row) => (row.output_dtype === row.dtype ? row.dtype : `${row.dtype} to ${row.output_dtype}`);
const inputRange = ([low, high]) => `[${figure(low)}, ${figure(high)}]`;
const share = (part) => (part === null ? "–" : part === 1 ? "100%" : `${Math.min(99.99, 100 * part).toFixed(2)}%`);
const accuracyBadge = ({ kind }) => badge(kind === "less_accurate" ? "bad" : "good", spaced(kind));

function accuracyTable(rows) {
  const number = (title, field, text = figure) => ({ title, numeric: true, key: (row) => row[field], cell: (row) => text(row[field]) });
  const call = (row) => [html("a", { href: `#/accuracy/${row.id}` }, callName(row)), html("small", dtypeName(row), !row.covers_dtype && ", sampled")];
  return new Table([
    { title: "Op", key: callName, cell: call },
    { title: "Status", key: (row) => row.status, cell: (row) => [statusBadge(row.status), row.expected && html("small", "expected")] },
    { title: "Change", key: (row) => row.changes[0]?.kind ?? null, cell: (row) => row.changes.map((change) => html("div", accuracyBadge(change))) },
    number("Largest ULP", "max_ulp_error"),
    number("Was", "max_ulp_error_before"),
    number("At input", "worst_input"),
    number("Mean ULP", "mean_ulp_error"),
    number("Correctly rounded", "correctly_rounded", share),
    number("Lost", "lost", (lost) => (lost === null ? "–" : commas(lost))),
    number("Instructions a tile", "instructions_per_tile", (count) => (count === null ? "–" : commas(count))),
    { title: "Holds for", cell: (row) => html("span.nowrap", row.holds ? inputRange(row.holds) : "–") },
  ], rows, { sortBy: "Change", empty: "No op matches." });
}

async function curvesCard(site, row) {
  const curves = (await load(`curves-${row.curves}`))[row.id];
  const changes = row.changes.map((change) => html("p", accuracyBadge(change), " ", change.detail));
  const title = `${callName(row)}, ${dtypeName(row)}`;
  if (curves.after.length === 0) {
    return card(title, null, changes, remark("This result has no curve. The float vectors of --suite accuracy have one."));
  }
  const holder = html("div");
  const draw = (column) => holder.replaceChildren(beforeAndAfterChart(curves, column, row.changes));
  draw(2);
  const choice = html("select", { "aria-label": "Kind of error", onchange: (event) => draw(Number(event.target.value)) },
    html("option", { value: 2 }, "Largest ULP error"), html("option", { value: 3 }, "Mean ULP error"));
  const key = html("span.legend", html("i.good"), `run ${site.run.number}`,
    curves.before.length > 0 && [html("i.dashed"), `run ${site.diff.base.number}`]);
  return card(title, [key, choice], changes, holder,
    remark("For each sign and power of two of the input.",
      curves.same && ` The curve of run ${site.diff.base.number} is the same.`,
      row.lost_inputs.length > 0 && ` Bars under the axis mark lost results: ${row.lost_inputs.map(inputRange).join(", ")}.`));
}

async function accuracyPage(site, id) {
  const rows = await load("accuracy");
  const title = html("div.title", html("h1", "Accuracy"));
  if (rows.length === 0) {
    return [title, html("p.notice", `Run ${site.run.number} measured no accuracy; sweep run --suite accuracy does.`)];
  }
  const firstThatIs = (kind) => rows.find((row) => row.changes[0]?.kind === kind);
  const chosen = id ? rows.find((row) => row.id.startsWith(id)) : firstThatIs("less_accurate") ?? firstThatIs("more_accurate");
  if (id && !chosen) {
    throw new Error(`The accuracy page of run ${site.run.number} has no vector with the id ${id}.`);
  }
  const table = accuracyTable(rows);
  const filter = (search) => table.show(rows.filter((row) => matches(`${callName(row)} ${dtypeName(row)}`, search)));
  return [
    title,
    chosen && (await curvesCard(site, chosen)),
    card("By op, dtype and scalars", ["choose a row for its curve", searchBox("Filter ops and dtypes", null, filter)], table.node),
  ];
}

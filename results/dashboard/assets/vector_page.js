// One vector: what went wrong, on which cores, since when, and how to run it again.
"use strict";

// `cores` is {columns, rows, shards, wrong}: the core of each shard and the cores that hold a wrong element, each as
// y * columns + x. `wrong` is null if there was no output to look at.
function coreGrid(cores) {
  const wrong = new Set(cores.wrong);
  const shardOn = new Map(cores.shards.map((core, shard) => [core, shard]));
  const range = (length) => Array.from({ length }, (_, index) => index);
  const draw = (x, y) => {
    const core = y * cores.columns + x;
    if (!shardOn.has(core)) {
      return html("td.core.idle", { title: `Core (${x},${y}) holds no shard` });
    }
    const title = `Core (${x},${y}) holds shard ${shardOn.get(core)}${wrong.has(core) ? ", which is wrong" : ""}`;
    const tone = cores.wrong === null ? "unknown" : wrong.has(core) ? "wrong" : "right";
    return html(`td.core.${tone}`, { title }, wrong.has(core) && html("b", SIGNS.bad), html("small", shardOn.get(core)));
  };
  const summary = cores.wrong === null ? plural(cores.shards.length, "shard") : `${commas(wrong.size)} of ${plural(cores.shards.length, "shard")} wrong`;
  return card("Cores", summary,
    html("div.table", html("table.cores",
      html("tr", html("td"), range(cores.columns).map((x) => html("th", x))),
      range(cores.rows).map((y) => html("tr", html("th", y), range(cores.columns).map((x) => draw(x, y)))))),
    remark("Cores have x across and y down, and show the output's shard that they hold.",
      cores.wrong === null && " This result names no wrong shard."));
}

// `history` has a character for each run: an index into site.statuses, or a space where the vector was not in the run.
function historyCard(site, history) {
  const entries = site.runs.map((run, index) => ({ run, status: site.statuses[history[index]] })).filter((entry) => entry.status);
  const judged = entries.filter((entry) => toneOf(entry.status) !== "quiet");
  const passes = judged.filter((entry) => entry.status === "pass");
  const mark = ({ run, status }) =>
    html(`li.${toneOf(status)}`, { title: `${runName(run)}: ${spaced(status)}` }, html("b", SIGNS[toneOf(status)]), html("small", run.number));
  return card("History", `passed in ${commas(passes.length)} of ${plural(judged.length, "run")}`,
    html("ol.history", entries.map(mark)),
    remark(passes.length ? `It last passed in ${runName(passes.at(-1).run)}.` : "It passed in none of these runs."));
}

async function vectorPage(site, id) {
  const vectors = await load("vectors");
  const index = vectors.findIndex((other) => other.id.startsWith(id));
  if (id.length < 8 || index < 0) {
    throw new Error(`No vector with the id ${id} failed or changed in run ${site.run.number}. sweep show knows every vector.`);
  }
  const vector = vectors[index];
  const details = (await load(`vectors-${Math.floor(index / site.vectors_per_file)}`))[index % site.vectors_per_file];
  const finding = site.findings[Number(vector.finding) - 1];
  const outcome = card("What happened", null,
    details.message && html("pre.message", details.message),
    definitions([
      ["Stage", details.stage],
      ["Blame", details.blame],
      ["Change", details.changes.length > 0 && details.changes.map((change) => html("div", change))],
      ["Damage", details.damage],
      ["Wrong elements", details.wrong !== null && commas(details.wrong)],
      ["PCC", vector.pcc !== null && pccText(vector.pcc)],
      ["Largest error", details.max_abs_error !== null && figure(details.max_abs_error)],
      ["Largest ULP error", details.max_ulp_error !== null && figure(details.max_ulp_error)],
      ["Lost results", details.lost > 0 && commas(details.lost)],
      ["PCC alone says", details.pcc_pass !== null && (details.pcc_pass ? "pass" : "fail")],
      ["First attempt", details.first_attempt],
      ["Expected failure", details.expected],
      ["Warning", details.warning],
      ["Finding", finding ? html("a", { href: `#/findings/${vector.finding}` }, findingTitle(finding)) : vector.finding],
    ]));
  return [
    html("div.title",
      html("div",
        html("a.back", { href: "#/vectors" }, "← Failures and changes"),
        html("h1", opLink(vector.op), " ", html("span.mono", vector.id.slice(0, 8)), " ", statusBadge(vector.status)),
        html("p", vector.description))),
    card("Run it again", null, copyable(details.rerun)),
    details.cores ? html("div.columns", outcome, coreGrid(details.cores)) : outcome,
    historyCard(site, details.history),
    card("The vector", vector.id, copyable(details.vector)),
  ];
}

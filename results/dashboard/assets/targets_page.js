// Releases, chips and platforms side by side.
"use strict";

const MOST_MENDED_SHOWN = 3;

function targetName(run) {
  const parts = run.device === "model" ? ["model", run.chip] : [run.arch, run.runtime, run.platform !== "card" && run.platform];
  return [...parts, run.series].filter(Boolean).join(" ") || `run ${run.number}`;
}

// `counts` has an entry for each run of the targets.
function targetBadge({ own_failed: failed, own_judged: judged }, side, text) {
  if (judged[side] === 0) {
    return badge("quiet", text ?? "not judged");
  }
  const words = `${commas(failed[side])} of ${commas(judged[side])} fail`;
  return html("span", { title: words }, badge(failed[side] > 0 ? "bad" : "good", text ?? words));
}

// Findings of an earlier run on this chip, whose vectors mostly pass in this one: the rest may meet a second fault.
function mendedFindings({ targets, run }) {
  const own = targets?.runs.findIndex((other) => other.number === run.number);
  const isEarlier = (other) => other.number < run.number && other.arch === run.arch && other.platform === run.platform;
  return (targets?.findings ?? [])
    .map((finding) => ({ finding, failed: finding.own_failed[own], judged: finding.own_judged[own] }))
    .filter(({ finding, failed, judged }) => 2 * failed < judged &&
      targets.runs.some((other, side) => isEarlier(other) && finding.own_failed[side] > 2 * failed));
}

function sharedFindingTitle(finding) {
  return [findingTitle(finding), " ", finding.tentative && badge("warn", "a guess")];
}

function mendedCard(site) {
  const mended = mendedFindings(site);
  const line = ({ finding, failed, judged }) => html("p.clip",
    badge("good", failed === 0 ? "mended" : `${commas(judged - failed)} of ${commas(judged)} pass now`), " ", sharedFindingTitle(finding));
  return mended.length > 0 && card("Mended since an earlier release", html("a", { href: "#/targets" }, plural(mended.length, "finding"), " →"),
    mended.slice(0, MOST_MENDED_SHOWN).map(line));
}

function targetsPage({ targets }) {
  const title = html("div.title", html("h1", "Targets"));
  if (!targets) {
    return [title, card("One target", null, remark("No run on another chip, platform or release shares this run's vectors. ",
      "Run the same selection there, with the same --chip and --seed."))];
  }
  const perRun = (column) => targets.runs.map((run, side) => ({ title: targetName(run), ...column(side) }));
  const rate = (row, side) => ({ passed: row.passed[side], judged: row.shared });
  const findings = new Table([
    { title: "Finding", key: (finding) => finding.title, cell: sharedFindingTitle },
    ...perRun((side) => ({ key: (finding) => finding.own_failed[side], cell: (finding) => targetBadge(finding, side) })),
  ], targets.findings, { empty: "No run has a finding." });
  const ops = new Table([
    { title: "Op", key: (row) => row.op, cell: (row) => row.op },
    countColumn("Shared", (row) => row.shared),
    ...perRun((side) => ({ numeric: true, key: (row) => rateOf(rate(row, side)), cell: (row) => percent(rate(row, side)) })),
    countColumn("Disagree", (row) => row.disagreements),
  ], targets.ops, { sortBy: "Disagree", descending: true });
  return [
    title,
    html("div.columns", targets.runs.map((run, side) => card(targetName(run), runName(run),
      html("div.big", percent(rate(targets, side))),
      remark(`of ${plural(targets.shared, "vector")} that every run judged; this one judged ${commas(targets.own_judged[side])}`)))),
    card("By finding", null, findings.node),
    card("By op", "over the vectors that every run judged", ops.node),
  ];
}

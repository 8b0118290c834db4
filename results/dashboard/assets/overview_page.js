// The first page: what ran, how it went, what changed and why.
"use strict";

const siteTrend = (site) => site.runs.map((run) => ({ run, passed: run.passed, judged: run.judged }));
const opTrend = (site, op) => op.trend.map(([passed, judged], index) => ({ run: site.runs[index], passed, judged }));
const tags = (run) => run.tags.map((tag) => html("span.tag", tag));
const stateBadge = (run) => badge(run.state === "finished" ? "quiet" : "warn", run.state === "running" ? "unfinished" : run.state);

// On every page, so that the model's result is never taken for a card's.
function deviceBadge(run) {
  const target = run.device === "model" ? ["model: no hardware ran"] : [run.device, run.arch, run.platform];
  const text = [...target, run.series].filter(Boolean).join(" · ");
  return html("span.tag", { title: run.description }, `run ${run.number} · ${text}`);
}

function verdictBadge({ total, run }) {
  if (total.red > 0) {
    return badge("bad", plural(total.red, "unexpected failure"));
  }
  if (run.state !== "finished") {
    return badge("warn", "The run is not complete");
  }
  if (total.judged === 0) {
    return badge("warn", "No vector has a verdict");
  }
  if (total.statuses.not_run > 0) {
    return badge("warn", `${commas(total.judged)} of ${commas(total.judged + total.statuses.not_run)} judged, with no unexpected failure`);
  }
  return badge("good", total.failed + total.unstable > 0 ? "Only expected failures" : "No failures");
}

// Over the vectors that both runs judged, so that a change of selection is not read as one of quality.
function rateChange(diff) {
  const points = diff?.after.judged ? 100 * (rateOf(diff.after) - rateOf(diff.before)) : 0;
  const size = Math.abs(points) < 0.1 ? "under 0.1" : Math.abs(points).toFixed(1);
  return points !== 0 && html(`span.badge.${points < 0 ? "bad" : "good"}`, { title: "On the vectors that both runs judged" },
    `${points < 0 ? "▼" : "▲"} ${size} points`);
}

function rateCard(counts, diff = null) {
  const { pass, invalid, not_run: notRun, ...failures } = counts.statuses;
  const parts = [
    ...Object.entries(failures).sort((a, b) => b[1] - a[1]),
    ["unstable passes", counts.unstable],
    ["of these, expected", counts.failed + counts.unstable - counts.red],
    ["weak passes", counts.weak],
    ["invalid (not in the rate)", invalid],
    ["not run (not in the rate)", notRun],
  ].filter(([, count]) => count > 0);
  return card("Pass rate", rateChange(diff),
    html("div", html("div.big", percent(counts)), html("p.fraction", `${fraction(counts)} passed`)),
    counts.judged > 0 && rateMeter(counts),
    html("ul.counts", parts.map(([name, count]) => html("li", html("span", spaced(name)), html("span.number", commas(count))))));
}

function changesCard({ diff }) {
  if (!diff) {
    return card("What changed", null, remark("This is the first run of its series with these vectors, so there is nothing to compare it with."));
  }
  const line = ({ name, words, count }) => {
    const parts = [html("span", words), html("span.number", commas(count))];
    const tone = name === "newly_failing" && diff.new_unexpected > 0 ? "bad" : "";
    const isListed = count > 0 && name !== "first_judged";
    return html("li", isListed ? html(`a.${tone}`, { href: vectorsAddress({ change: name }) }, parts) : html("div", parts));
  };
  return card("What changed", html("span", { title: diff.base.description }, `since ${runName(diff.base)}`),
    html("ul.changes", diff.kinds.map(line)),
    remark(`${percent(diff.before)} → ${percent(diff.after)} on ${plural(diff.after.judged, "vector")} judged in both`,
      diff.newly_run > 0 && `; ${commas(diff.newly_run)} are new`));
}

function opsCard(site) {
  const table = new Table([
    { title: "Op", key: (op) => op.name, cell: (op) => opLink(op.name) },
    ...rateColumns(),
    { title: "Trend", cell: (op) => sparkline(opTrend(site, op)) },
    countColumn("Failed", (op) => op.failed),
    countColumn("Newly failing", (op) => op.newly_failing),
    countColumn("Fixed", (op) => op.fixed),
    countColumn("Unstable", (op) => op.unstable),
    countColumn("Invalid", (op) => op.statuses.invalid),
    countColumn("Not run", (op) => op.statuses.not_run),
  ], site.ops, { sortBy: "Pass rate", empty: "No op matches." });
  const filter = (search) => table.show(site.ops.filter((op) => matches(op.name, search)));
  return card("Pass rate by op", searchBox("Filter ops", null, filter), table.node);
}

function overviewPage(site) {
  const { run } = site;
  const about = [
    `Run ${run.number}`,
    !run.started_at.startsWith(nightOf(run)) && `night ${nightOf(run)}`,
    run.started_at.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC"),
    run.partition[1] > 1 && `partition ${run.partition.join("/")}`,
    run.git_commit && `commit ${run.git_commit.slice(0, 10)}`,
    run.runtime_commit && `tt-metal ${run.runtime_commit.slice(0, 10)}`,
    run.grid && `grid ${run.grid}`,
    `seed ${run.seed}`,
    run.settings.verdict && `verdict ${run.settings.verdict}`,
  ];
  const progress = run.planned > site.results ? `: it has ${commas(site.results)} of ${plural(run.planned, "result")}` : "";
  return [
    html("div.title",
      html("div", html("h1", run.description.replace(/^the/, "The")), html("p", about.filter(Boolean).join(" · "), " ", tags(run))),
      verdictBadge(site)),
    run.state !== "finished" && html("p.notice", `This run did not finish${progress}.`),
    html("div.columns.headline.three", rateCard(site.total, site.diff), card("Trend", null, trendChart(siteTrend(site), 200)), changesCard(site)),
    topFindingsCard(site),
    html("div.columns", mendedCard(site),
      site.unjudged.length > 0 && card("Without a verdict", null, site.unjudged.map((group) => html("p", group.text)))),
    opsCard(site),
    html("div.columns",
      tallyCard("Not run", site.not_run),
      tallyCard("Unexpected passes", site.unexpected_passes),
      tallyCard("Expected failures", site.expected_failures),
      tallyCard("Warnings", site.warnings),
      site.notes.length > 0 && card("Notes", null, site.notes.map((note) => html("p", note)))),
  ];
}

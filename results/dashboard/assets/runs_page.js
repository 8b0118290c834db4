// The runs that the trends are drawn from.
"use strict";

function runsPage(site) {
  const text = (title, key) => ({ title, key, cell: key });
  const table = new Table([
    { ...text("Run", (run) => run.number), numeric: true },
    { title: "Night", key: nightOf, cell: (run) => html("span.nowrap", { title: run.started_at }, nightOf(run)) },
    { title: "State", key: (run) => run.state, cell: stateBadge },
    ...rateColumns(),
    countColumn("Unexpected", (run) => run.red),
    text("Device", (run) => run.description),
    { title: "Commit and tags", cell: (run) => [html("span.mono", run.git_commit.slice(0, 10)), " ", tags(run)] },
  ], site.runs, { sortBy: "Run", descending: true });
  return [
    html("div.title", html("h1", "Runs")),
    card("Pass rate", null, trendChart(siteTrend(site), 240),
      remark("A run with fewer than a tenth of this one's verdicts, such as a rerun, is listed below but not drawn.")),
    card(`${plural(site.runs.length, "run")} of this series`, null, table.node),
  ];
}

// The run's failures, sorted into causes.
"use strict";

const TOP_FINDINGS = 3;
const MOST_OPS_NAMED = 8;

// Failures that no finding explains have only their outcome.
function findingTitle({ title, outcome }) {
  return title ?? outcome[0].toUpperCase() + outcome.slice(1);
}

// Since when, whose it is, and on which targets.
function findingStory({ run, targets }, { since, owner, targets: counts }) {
  const commit = since?.commit ? `, commit ${since.commit.slice(0, 10)}` : "";
  const when = since && (since.run === run.number ? "New in this run" : `Since run ${since.run} (${since.time.slice(0, 10)}${commit})`);
  const words = [when, owner && `owner ${owner}`].filter(Boolean).join(" · ");
  return words && html("p.story", html("span", words), counts && targets.runs.map((other, side) => targetBadge(counts, side, targetName(other))));
}

// A finding, or a group of failures that no condition explains. `whole` adds what the first page has no room for.
function findingEntry(site, group, whole, chosen = false) {
  const { counts, ops } = group;
  const named = whole ? ops : ops.slice(0, MOST_OPS_NAMED);
  const novelty = group.newly_failing === group.count ? "new" : `${commas(group.newly_failing)} new`;
  return html(`article.finding.${chosen ? "chosen" : ""}`,
    html("a", { href: vectorsAddress({ finding: group.label }) },
      html("div.size", commas(group.count)), html("small", group.count === 1 ? "vector" : "vectors")),
    html("div",
      html("h3", findingTitle(group), group.newly_failing > 0 && badge("bad", novelty), group.expected && badge("quiet", "expected"),
        group.tentative && badge("warn", "a guess")),
      findingStory(site, group),
      html(whole ? "p" : "p.clip", group.damage || group.message),
      remark(
        counts && `${commas(counts.failed)} of ${commas(counts.matched)} such vectors fail; ` +
          `${commas(counts.failed_elsewhere)} of ${commas(counts.elsewhere)} elsewhere · `,
        named.map((op, index) => [index > 0 && ", ", opLink(op)]),
        ops.length > named.length && ` and ${ops.length - named.length} more`,
        " · example ", vectorLink(group.example)),
      whole && group.evidence && remark(`${group.id}, ${group.tentative ? "a guess" : group.standing}: ${group.evidence}`),
      whole && group.expected && remark(`Expected: ${group.expected}`),
      whole && counts && copyable(group.condition)));
}

function topFindingsCard(site) {
  const { findings, unexplained, unstable } = site;
  // A regression comes before a larger, older cause.
  const isNews = (finding) => finding.newly_failing > 0 && !finding.expected;
  const ranked = [...findings.filter(isNews), ...findings.filter((finding) => !isNews(finding))];
  const summary = [
    plural(findings.length, "finding"),
    unexplained.count > 0 && `${commas(unexplained.count)} unexplained`,
    unstable.count > 0 && `${commas(unstable.count)} unstable`,
  ];
  return findings.length + unexplained.count + unstable.count > 0 &&
    card("Top findings", html("a", { href: "#/findings" }, summary.filter(Boolean).join(", "), " →"),
      ranked.slice(0, TOP_FINDINGS).map((finding) => findingEntry(site, finding, false)),
      findings.length === 0 && remark("No condition on the vector separates these failures from the passes."));
}

function findingsPage(site, chosen) {
  const { findings, unexplained, unstable } = site;
  const others = (title, meaning, { count, groups }) => count > 0 &&
    card(title, plural(count, "vector"), remark(meaning), groups.map((group) => findingEntry(site, group, true)));
  return [
    html("div.title", html("h1", "Findings")),
    card("Causes", findings.length > 0 && "a condition can be pasted into --where or an expected failure",
      findings.map((finding) => findingEntry(site, finding, true, finding.label === chosen)),
      findings.length === 0 && remark("This run has no finding.")),
    others("Unexplained", "No condition on the vector separates these from the passes.", unexplained),
    others("Unstable", "These failed, and then passed in a fresh worker.", unstable),
  ];
}

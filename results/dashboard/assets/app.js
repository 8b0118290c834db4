// Chooses the page from the address: #/PAGE/NAME?QUERY.
"use strict";

const PAGES = new Map([
  ["", overviewPage],
  ["findings", findingsPage],
  ["op", opPage],
  ["vectors", vectorsPage],
  ["vector", vectorPage],
  ["accuracy", accuracyPage],
  ["targets", targetsPage],
  ["runs", runsPage],
]);

let latestNavigation = 0;

async function buildPage(page, name, query) {
  try {
    const site = await load("overview");
    document.getElementById("device").replaceChildren(deviceBadge(site.run));
    if (!PAGES.has(page)) {
      throw new Error("There is no such page.");
    }
    return await PAGES.get(page)(site, decodeURIComponent(name), new URLSearchParams(query));
  } catch (error) {
    return html("p.notice.problem", error.message, " ", html("a", { href: "#/" }, "Go to the overview."));
  }
}

async function navigate() {
  const navigation = ++latestNavigation;
  const main = document.querySelector("main");
  const [, page, name, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  main.setAttribute("aria-busy", true);
  const content = await buildPage(page, name, query);
  if (navigation !== latestNavigation) {
    return;
  }
  main.replaceChildren(html("div.page", [content]));
  main.setAttribute("aria-busy", false);
  main.dataset.address = location.hash;
  document.title = `${main.querySelector("h1")?.textContent ?? "Not found"} · sweep`;
  const section = { op: "", vector: "vectors" }[page] ?? page;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  scrollTo(0, 0);
  main.querySelector(".chosen")?.scrollIntoView({ block: "center" });
}

document.getElementById("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", navigate);
navigate();

// The vectors that failed or changed, with filters that live in the address so that a view can be shared.
"use strict";

// New failures, then old ones, then expected ones, then the other changes.
function byUrgency(vectors) {
  const rank = (vector) => {
    if (toneOf(vector.status) === "good" || toneOf(vector.status) === "quiet") {
      return 3;
    }
    return vector.expected ? 2 : Number(!vector.change.includes("newly_failing"));
  };
  return [...vectors].sort((a, b) => rank(a) - rank(b));
}

function vectorTable(vectors) {
  const sortable = (title, field, cell) => ({ title, key: (vector) => vector[field] || null, cell });
  return new Table([
    sortable("Vector", "id", (vector) => vectorLink(vector.id)),
    sortable("Op", "op", (vector) => opLink(vector.op)),
    sortable("Status", "status", (vector) => [statusBadge(vector.status), vector.expected && html("small", "expected")]),
    { title: "Change", key: (vector) => vector.change[0] ?? null, cell: (vector) => vector.change.map((kind) => html("div.nowrap", spaced(kind))) },
    sortable("What ran, and what happened", "description", (vector) => [vector.description, html("small.clip", vector.message)]),
    { title: "PCC", key: (vector) => vector.pcc, numeric: true, cell: (vector) => pccText(vector.pcc) },
  ], vectors, { empty: "No vector matches." });
}

// Cut, not rounded, so that only a perfect match reads as 1.
const pccText = (pcc) => (pcc === null ? "–" : pcc.toFixed(12).slice(0, -7));

async function vectorsPage(site, _, query) {
  const vectors = byUrgency(await load("vectors"));
  const fields = { op: "Any op", status: "Any status", change: "Any change", finding: "Any finding", memory: "Any memory", format: "Any format" };
  const table = vectorTable([]);
  const count = html("span", { role: "status" });
  const refresh = () => {
    const chosen = Object.keys(fields).filter((field) => query.get(field));
    const search = query.get("search");
    table.show(vectors.filter((vector) =>
      chosen.every((field) => [vector[field]].flat().includes(query.get(field))) &&
      (!search || matches([vector.id, vector.op, vector.status, vector.description, vector.message].join(" "), search))));
    count.textContent = `${commas(table.rows.length)} of ${plural(vectors.length, "vector")}`;
  };
  const set = (field, value) => {
    value ? query.set(field, value) : query.delete(field);
    history.replaceState(history.state, "", vectorsAddress(query));
    refresh();
  };
  const choice = ([field, any]) => {
    const values = [...new Set([...vectors.flatMap((vector) => vector[field]), query.get(field)])].filter(Boolean);
    values.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const text = (value) => (field === "finding" && /^\d/.test(value) ? `finding ${value}` : field === "change" ? spaced(value) : value);
    return html("select", { name: field, "aria-label": field, onchange: (event) => set(field, event.target.value) },
      html("option", { value: "" }, any),
      values.map((value) => html("option", { value, selected: value === query.get(field) }, text(value))));
  };
  refresh();
  return [
    html("div.title", html("h1", "Failures and changes")),
    site.unlisted > 0 && html("p.notice", `${plural(site.unlisted, "more vector")} failed or changed than a dashboard lists. sweep export gives them all.`),
    card(`Run ${site.run.number}`, count,
      html("div.filters", searchBox("Search ids, shapes and messages", query.get("search"), (text) => set("search", text)),
        Object.entries(fields).map(choice)),
      table.node),
  ];
}

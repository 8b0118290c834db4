// Building blocks of the pages. Text enters the document only as text nodes and attribute values, never as markup.
"use strict";

// `name` is "tag.class.class". Attributes and children that are null, undefined or false are left out.
function element(namespace, name, items) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElementNS(namespace, tag);
  node.classList.add(...classes.filter(Boolean));
  const given = (value) => value !== null && value !== undefined && value !== false;
  const attributes = items[0]?.constructor === Object ? items.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) {
      node.addEventListener(key.slice(2), value);
    } else if (key === "style") {
      Object.entries(value).forEach(([property, setting]) => node.style.setProperty(property, setting));
    } else if (given(value)) {
      node.setAttribute(key, value);
    }
  }
  items.flat(Infinity).filter(given).forEach((child) => node.append(child));
  return node;
}

const html = (name, ...items) => element("http://www.w3.org/1999/xhtml", name, items);
const svg = (name, ...items) => element("http://www.w3.org/2000/svg", name, items);

const commas = (count) => count.toLocaleString("en-US");
const plural = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
const figure = (value) => (value === null ? "–" : String(Number(Number(value).toPrecision(4))));
const spaced = (name) => name.replaceAll(/[_-]/g, " ");
const rateOf = ({ passed, judged }) => (judged ? passed / judged : null);
const fraction = ({ passed, judged }) => `${commas(passed)} of ${commas(judged)}`;
// The label that scripts/nightly makes up is a time and a process id, of which the date is enough.
const nightOf = (run) => run.night.replace(/^(\d{4}-\d\d-\d\d)_\d{6}_\d+$/, "$1") || run.started_at.slice(0, 10);
const runName = (run) => `run ${run.number} (${nightOf(run)})`;

// Only a whole rate reads 100%, and only an empty one 0%.
function percent({ passed, judged }) {
  if (judged === 0) {
    return "–";
  }
  if (passed === 0 || passed === judged) {
    return passed ? "100%" : "0%";
  }
  return `${Math.min(99.9, Math.max(0.1, (100 * passed) / judged)).toFixed(1)}%`;
}

const opLink = (name) => html("a", { href: `#/op/${encodeURIComponent(name)}` }, name);
const vectorLink = (id) => html("a.mono", { href: `#/vector/${encodeURIComponent(id)}` }, id.slice(0, 8));
const vectorsAddress = (filters) => `#/vectors?${new URLSearchParams(filters)}`;

// Every tone has a sign of its own, so that colour is never the only cue.
const SIGNS = { good: "✓", bad: "✕", warn: "!", quiet: "–" };
const badge = (tone, text) => html(`span.badge.${tone}`, html("b", { "aria-hidden": true }, SIGNS[tone]), text);

function toneOf(status) {
  if (status === "pass") {
    return "good";
  }
  if (status === "unstable") {
    return "warn";
  }
  return status === "invalid" || status === "not_run" ? "quiet" : "bad";
}

const statusBadge = (status) => badge(toneOf(status), spaced(status));

function card(title, aside, ...body) {
  return html("section.card", html("header", html("h2", title), aside && html("div.aside", aside)), body);
}

const remark = (...text) => html("p.remark", text);

// Pairs of a name and a value; those without a value are left out.
function definitions(pairs) {
  const given = pairs.filter(([, value]) => value !== null && value !== "" && value !== false);
  return html("dl", given.map(([name, value]) => [html("dt", name), html("dd", value)]));
}

function copyable(text) {
  const code = html("code", text);
  const copy = async ({ currentTarget: button }) => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no navigator.clipboard.
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  };
  return html("div.copyable", code, html("button", { type: "button", onclick: copy }, "Copy"));
}

// A card of [text, count, detail] entries, the commonest first; nothing if there are none.
function tallyCard(title, entries) {
  const most = entries.reduce((greatest, [, count]) => Math.max(greatest, count), 1);
  const row = ([text, count, detail]) =>
    html("li",
      html("div", text || "(not given)", detail && html("small", detail)),
      html("span.meter", html("i", { style: { width: `${(100 * count) / most}%` } })),
      html("span.number", commas(count)));
  const sorted = [...entries].sort((a, b) => b[1] - a[1]);
  const total = entries.reduce((sum, [, count]) => sum + count, 0);
  return entries.length > 0 && card(title, plural(total, "vector"), html("ul.tally", sorted.map(row)));
}

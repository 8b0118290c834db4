// A table that sorts by any column and shows its rows a page at a time.
"use strict";

const PAGE_ROWS = 100;

// A column is {title, cell(row), key(row), numeric}; one without a key does not sort. Null keys come last.
class Table {
  constructor(columns, rows, { sortBy = null, descending = false, empty = "Nothing matches." } = {}) {
    Object.assign(this, { columns, sortBy, descending, empty, node: html("div.table") });
    this.show(rows);
  }

  show(rows) {
    this.rows = rows;
    this.limit = PAGE_ROWS;
    this.draw();
  }

  sorted() {
    const key = this.columns.find((column) => column.title === this.sortBy)?.key;
    if (!key) {
      return this.rows;
    }
    return [...this.rows].sort((first, second) => {
      const [a, b] = [key(first), key(second)];
      if (a === null || b === null) {
        return (a === null) - (b === null);
      }
      return ((a > b) - (a < b)) * (this.descending ? -1 : 1);
    });
  }

  heading({ title, key, numeric }) {
    const active = title === this.sortBy;
    const sort = () => {
      this.descending = active && !this.descending;
      this.sortBy = title;
      this.draw();
      this.node.querySelector("[aria-sort] button").focus();
    };
    return html(numeric ? "th.number" : "th",
      { scope: "col", "aria-sort": active && (this.descending ? "descending" : "ascending") },
      key ? html("button", { type: "button", onclick: sort }, title) : title);
  }

  draw() {
    const line = (row) => html("tr", this.columns.map(({ cell, numeric }) => html(numeric ? "td.number" : "td", [cell(row)])));
    const left = this.rows.length - this.limit;
    const more = () => {
      this.limit += PAGE_ROWS;
      this.draw();
    };
    this.node.replaceChildren(html("div",
      html("table",
        html("thead", html("tr", this.columns.map((column) => this.heading(column)))),
        html("tbody", this.sorted().slice(0, this.limit).map(line))),
      this.rows.length === 0 && remark(this.empty),
      left > 0 && html("button.more", { type: "button", onclick: more }, `Show more (${commas(left)} left)`)));
  }
}

function countColumn(title, key) {
  return { title, key, numeric: true, cell: (row) => html(key(row) ? "span" : "span.zero", commas(key(row))) };
}

const rateMeter = (rate) => html("span.meter.rate", html("i", { style: { width: `${100 * rateOf(rate)}%` } }));

// For rows with `passed` and `judged`.
function rateColumns() {
  return [
    { title: "Pass rate", key: rateOf, cell: (row) => html("div.rate-cell", html("b.number", percent(row)), row.judged > 0 && rateMeter(row)) },
    { title: "Passed", key: (row) => row.passed, numeric: true, cell: fraction },
  ];
}

function searchBox(label, value, changed) {
  const oninput = (event) => changed(event.target.value);
  return html("input", { type: "search", placeholder: label, "aria-label": label, value, oninput });
}

// Whether the text holds every word of the search, in any letter case.
function matches(text, search) {
  const lower = text.toLowerCase();
  return search.toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}

// Light or dark: the system's choice, until the reader makes one. It runs before the page is first drawn.
"use strict";

function savedTheme() {
  try {
    return localStorage.getItem("sweep-theme");
  } catch {
    return null; // A sandboxed page has no storage.
  }
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  try {
    localStorage.setItem("sweep-theme", root.dataset.theme);
  } catch {
    // The choice then lasts until the page is closed.
  }
}

document.documentElement.dataset.theme =
  savedTheme() ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

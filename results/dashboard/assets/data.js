// Loading data. Each data file is a script that calls sweepData(), and is loaded when a page first needs it.
"use strict";

const received = new Map();
const requests = new Map();
// Keeps a cache from serving last night's file.
const visit = Date.now();
let siteStamp = null;

function sweepData(name, stamp, data) {
  received.set(name, { stamp, data });
}

function request(name) {
  return new Promise((resolve) => {
    document.head.append(html("script", { src: `sweep-files/${name}.data.js?${visit}`, onload: resolve, onerror: resolve }));
  });
}

async function load(name) {
  if (!requests.has(name)) {
    requests.set(name, request(name));
  }
  await requests.get(name);
  if (!received.has(name)) {
    requests.delete(name);
    throw new Error(`sweep-files/${name}.data.js could not be loaded. Keep the sweep-files folder beside index.html.`);
  }
  const { stamp, data } = received.get(name);
  siteStamp ??= stamp;
  if (stamp !== siteStamp) {
    throw new Error("This dashboard has been written anew since the page was opened. Reload it.");
  }
  return data;
}

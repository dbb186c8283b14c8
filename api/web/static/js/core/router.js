// The address, and links between the page's views, followed without a reload.

import { redraw } from "./dom.js";

// Browsers limit how often the address may change, so it follows typing after a pause.
const PAUSE_MS = 300;
// Servers and proxies refuse a much longer address, so a reload would fail.
const MAX_ADDRESS = 7000;
const AGENT_PATH = /^\/agents\/([^/]+)(?:\/(conversations|settings))?$/;

export const agentPath = (name) => `/agents/${encodeURIComponent(name).replaceAll("%3A", ":")}`;
export const conversationsPath = (name) => `${agentPath(name)}/conversations`;
export const settingsPath = (name) => `${agentPath(name)}/settings`;

/** `{ view, agent }` for a path of this page, and null for any other. */
export function route(path) {
  if (path === "/") return { view: "agents", agent: null };
  if (path === "/operator") return { view: "operator", agent: null };
  const [, name, view = "memory"] = path.match(AGENT_PATH) ?? [];
  return name ? { view, agent: decoded(name).toLowerCase() } : null;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

let parameters = new URLSearchParams(location.search);
let unwritten = null;

export const parameter = (name) => parameters.get(name);
export const parameterList = (name) => parameters.getAll(name);

/** A path with a query string. A value of null is left out, and an array repeats its name. */
export function address(path, values, others = "") {
  const query = new URLSearchParams(others);
  for (const [name, value] of Object.entries(values)) {
    query.delete(name);
    for (const item of [value ?? []].flat()) query.append(name, item);
  }
  return `${path}?${query}`.replaceAll("%3A", ":").replace(/\?$/, "");
}

/** The present address with some parameters changed. */
export const amended = (changes) => address(location.pathname, changes, parameters);

/** Changes parameters without adding an entry to the tab's history. */
export function amend(changes) {
  parameters = new URL(amended(changes), location).searchParams;
  clearTimeout(unwritten);
  unwritten = setTimeout(writeAddress, PAUSE_MS);
}

function writeAddress() {
  if (unwritten === null) return;
  clearTimeout(unwritten);
  unwritten = null;
  history.replaceState(history.state, "", fitted(amended({})));
}

/** Only a pasted search can make an address too long. It is then left out. */
function fitted(target) {
  const { pathname, search } = new URL(target, location);
  return target.length > MAX_ADDRESS ? address(pathname, { q: null }, search) : target;
}

export function go(target) {
  writeAddress();
  if (target !== location.pathname + location.search) history.pushState(null, "", fitted(target));
  parameters = new URL(target, location).searchParams;
  redraw();
  scrollTo(0, 0);
  queueMicrotask(() => document.querySelector("main").focus({ preventScroll: true }));
}

addEventListener("popstate", () => {
  clearTimeout(unwritten);
  [parameters, unwritten] = [new URLSearchParams(location.search), null];
  redraw();
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  writeAddress();
  const plain = !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (plain && link.origin === location.origin && !link.hash && route(link.pathname)) {
    event.preventDefault();
    go(link.pathname + link.search);
  }
});

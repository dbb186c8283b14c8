// Links between the page's views, followed without a reload.

import { redraw } from "./dom.js";

export const agentPath = (name) => `/agents/${encodeURIComponent(name).replaceAll("%3A", ":")}`;
export const settingsPath = (name) => `${agentPath(name)}/settings`;

/** `{ view, agent }` for a path of this page, and null for any other. */
export function route(path) {
  if (path === "/") return { view: "agents", agent: null };
  if (path === "/operator") return { view: "operator", agent: null };
  const [, name, settings] = path.match(/^\/agents\/([^/]+)(\/settings)?$/) ?? [];
  return name ? { view: settings ? "settings" : "memory", agent: decoded(name).toLowerCase() } : null;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function go(path) {
  if (path !== location.pathname) history.pushState(null, "", path);
  redraw();
  scrollTo(0, 0);
  queueMicrotask(() => document.querySelector("main").focus({ preventScroll: true }));
}

addEventListener("popstate", redraw);
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const plain = !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (plain && link?.origin === location.origin && !link.hash && route(link.pathname)) {
    event.preventDefault();
    go(link.pathname);
  }
});

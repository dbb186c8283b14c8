// GraphiQL, signed in with the page's key, and opened on the example tabs.

import { session, signIn, startSession } from "../core/session.js";
import { loadCode } from "./code.js";
import { createFetcher } from "./fetcher.js";
import { labelControls } from "./labels.js";
import { storageFor, tabsFor, traitsOf } from "./tabs.js";

const NO_KEY = "Every request needs a key. Paste one here, or open the sign-in link that the server printed.";
const RECONNECTING = "The connection was lost. The subscription starts again when the server is back.";
const element = (id) => document.getElementById(id);

let draw = () => {};

function showSession() {
  const problem = session.problem ?? (session.key ? null : NO_KEY);
  element("reason").textContent = problem;
  element("sign-in").hidden = !problem;
  element("sign-in").reset();
  draw();
}

function showConnection(connected) {
  element("connection").textContent = connected ? "" : RECONNECTING;
}

async function open() {
  await loadCode(element("graphiql").dataset.files.split(" "));
  const examples = await (await fetch("/static/examples.graphql")).text();
  const { GraphiQL, GraphiQLPluginExplorer, React, ReactDOM } = window;
  labelControls(element("graphiql"));
  const plugins = [GraphiQLPluginExplorer.explorerPlugin()];
  const root = ReactDOM.createRoot(element("graphiql"));
  const home = React.createElement(
    GraphiQL.Logo,
    null,
    React.createElement("a", { href: "/", className: "graphiql-logo-link" }, "Elysium"),
  );
  // The tabs stay as they are while there is no key, so that a revoked key loses no work.
  let traits = traitsOf({ role: "AGENT" });
  // Results belong to the key that read them. GraphiQL starts afresh for another, or after signing out.
  let owner = null;
  let subscriptions = new AbortController();
  draw = () => {
    subscriptions.abort();
    subscriptions = new AbortController();
    if (session.key && !session.viewer) return;
    if (session.viewer) traits = traitsOf(session.viewer);
    if (session.viewer || !session.problem) owner = session.viewer?.id;
    const fetcher = createFetcher({ signal: subscriptions.signal, onConnection: showConnection });
    const tabs = { key: `${owner} ${traits}`, defaultTabs: tabsFor(examples, traits), storage: storageFor(traits) };
    root.render(React.createElement(GraphiQL, { ...tabs, fetcher, plugins }, home));
  };
  draw();
}

function showFailure(error) {
  element("loading").hidden = true;
  element("unreachable").hidden = false;
  element("cause").textContent = error.message;
  element("command").textContent = [
    `curl '${location.origin}/graphql' \\`,
    `  -H "Authorization: Bearer $ELYSIUM_KEY" \\`,
    `  -H 'Content-Type: application/json' \\`,
    `  -d '{"query": "{ briefing { text } }"}'`,
  ].join("\n");
}

element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(event.target.elements.key.value);
});

startSession(showSession);
showSession();
open().catch(showFailure);

// GraphiQL, signed in with the page's key, and opened on the example tabs.

import { session, signIn, startSession } from "../core/session.js";
import { loadFromCdn } from "./cdn.js";

const CDN_TIMEOUT_MS = 15_000;
const NO_KEY = "Every request needs a key. Paste one here, or open the sign-in link that the server printed.";
const element = (id) => document.getElementById(id);

let draw = () => {};

function showSession() {
  const problem = session.problem ?? (session.key ? null : NO_KEY);
  element("reason").textContent = problem;
  element("sign-in").hidden = !problem;
  element("sign-in").reset();
  draw();
}

async function open() {
  const [examples] = await Promise.all([fetch("/static/examples.graphql").then((file) => file.text()), loadFromCdn()]);
  const { GraphiQL, GraphiQLPluginExplorer, React, ReactDOM } = window;
  const defaultTabs = examples.split(/^(?=# \d+\. )/m).map((query) => ({ query: `${query.trim()}\n` }));
  const plugins = [GraphiQLPluginExplorer.explorerPlugin()];
  const root = ReactDOM.createRoot(element("graphiql"));
  const home = React.createElement(
    GraphiQL.Logo,
    null,
    React.createElement("a", { href: "/", className: "graphiql-logo-link" }, "Elysium"),
  );
  draw = () => {
    // The key is given to the fetcher and not to the header editor, which would show it and could store it.
    const headers = session.key ? { Authorization: `Bearer ${session.key}` } : {};
    const fetcher = GraphiQL.createFetcher({
      url: "/graphql",
      subscriptionUrl: `${location.origin.replace("http", "ws")}/graphql`,
      headers,
      wsConnectionParams: headers,
      enableIncrementalDelivery: false,
    });
    root.render(React.createElement(GraphiQL, { fetcher, defaultTabs, plugins }, home));
  };
  draw();
}

function showFallback() {
  element("loading").hidden = true;
  element("unreachable").hidden = false;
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
// A slow CDN may still answer after this, and GraphiQL then takes the message's place.
const cdnTimer = setTimeout(showFallback, CDN_TIMEOUT_MS);
open()
  .catch(showFallback)
  .finally(() => clearTimeout(cdnTimer));

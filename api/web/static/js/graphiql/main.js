// GraphiQL, signed in with the page's key, and opened on the example tabs.

import { request } from "../core/api.js";
import { forgetKey, storeKey, storedKey, takeKeyFromAddress, onKeyRemovedInOtherTab } from "../core/key.js";
import { VIEWER } from "../core/operations.js";
import { loadFromCdn } from "./cdn.js";

const CDN_TIMEOUT_MS = 15_000;
const NO_KEY = "Every request needs a key. Paste one here, or open the sign-in link that the server printed.";
const element = (id) => document.getElementById(id);

let key = null;
let draw = () => {};

async function use(candidate) {
  let problem = candidate ? null : NO_KEY;
  key = candidate;
  try {
    if (candidate) {
      await request(candidate, VIEWER);
      storeKey(candidate);
    }
  } catch (error) {
    problem = error.message;
    if (!error.transient) {
      forgetKey(candidate);
      key = null;
    }
  }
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
    const headers = key ? { Authorization: `Bearer ${key}` } : {};
    const fetcher = GraphiQL.createFetcher({
      url: "/graphql",
      subscriptionUrl: `${location.origin.replace("http", "ws")}/graphql`,
      headers,
      wsConnectionParams: headers,
      enableIncrementalDelivery: false,
    });
    root.render(React.createElement(GraphiQL, { fetcher, defaultTabs, plugins }, home));
  };
  await signedIn;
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
  use(event.target.elements.key.value.trim());
});
addEventListener("hashchange", () => {
  const given = takeKeyFromAddress();
  if (given) use(given);
});
onKeyRemovedInOtherTab((forgotten) => {
  if (forgotten !== key) return;
  forgetKey(key);
  use(null);
});

const signedIn = use(takeKeyFromAddress() || storedKey());
// A slow CDN may still answer after this, and GraphiQL then takes the message's place.
const cdnTimer = setTimeout(showFallback, CDN_TIMEOUT_MS);
open()
  .catch(showFallback)
  .finally(() => clearTimeout(cdnTimer));

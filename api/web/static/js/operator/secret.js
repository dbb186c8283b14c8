// A new key, shown once, with ways to use it.

import { h } from "../core/dom.js";
import { agentPath } from "../core/router.js";
import { button } from "../ui/controls.js";
import { closeDialog, openDialog } from "../ui/dialog.js";
import { snippet } from "../ui/snippet.js";

function uses(secret, agent) {
  const { origin } = location;
  const mcp = { type: "http", url: `${origin}/mcp`, headers: { Authorization: `Bearer ${secret}` } };
  return {
    curl: [
      `curl '${origin}/graphql' \\`,
      `  -H 'Authorization: Bearer ${secret}' \\`,
      `  -H 'Content-Type: application/json' \\`,
      `  -d '{"query": "{ briefing { text } }"}'`,
    ].join("\n"),
    Python: [
      "from elysium_client import Client",
      "",
      `with Client("${origin}", "${secret}") as memory:`,
      "    print(memory.briefing().text)",
    ].join("\n"),
    MCP: JSON.stringify({ mcpServers: { elysium: mcp } }, null, 2),
    "Sign-in link": `${origin}${agent ? agentPath(agent.name) : "/"}#key=${secret}`,
  };
}

export function showSecret({ secret, apiKey }) {
  const snippets = uses(secret, apiKey.agent);
  let chosen = "curl";
  const choice = (name) =>
    h("button", { type: "button", "aria-pressed": name === chosen, onclick: () => (chosen = name) }, name);
  openDialog(`New key: ${apiKey.name}`, () =>
    h(
      "div.stack",
      h("p.notice.warn", "Copy it now. It is shown once: the server keeps only its hash."),
      snippet("Secret", secret),
      h("div.tabs", { role: "group", "aria-label": "Ways to use it" }, Object.keys(snippets).map(choice)),
      snippet(chosen, snippets[chosen]),
      h("div.buttons", button("Done", closeDialog, { class: "primary" })),
    ),
  );
}

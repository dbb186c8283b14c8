// Ways to use a new key. Unless the key can only read, each saves a first note, which then shows on the agent's page.

import { h } from "../core/dom.js";
import { agentPath } from "../core/router.js";
import { snippet } from "../ui/snippet.js";

const FIRST_NOTE = "My first note, saved with a new key.";

function uses(secret, { role, agent }) {
  const { origin } = location;
  const writes = role !== "READER";
  const saving = `mutation { noteSave(note: {kind: WORLDVIEW, text: "${FIRST_NOTE}"}) { note { text } } }`;
  const mcp = { type: "http", url: `${origin}/mcp`, headers: { Authorization: `Bearer ${secret}` } };
  const curl = [
    `curl '${origin}/graphql' \\`,
    `  -H 'Authorization: Bearer ${secret}' \\`,
    `  -H 'Content-Type: application/json' \\`,
    `  -d '${JSON.stringify({ query: writes ? saving : "{ briefing { text } }" })}'`,
  ];
  const python = [
    "from elysium_client import Client",
    "",
    `with Client("${origin}", "${secret}") as memory:`,
    ...(writes ? [`    memory.remember("${FIRST_NOTE}")`] : []),
    "    print(memory.briefing().text)",
  ];
  const outcome = writes
    ? h("p.hint", `It saves a first note, which appears at once on the page of ${agent?.name ?? "default"}.`)
    : h("p.hint", "It prints the agent's briefing.");
  return {
    curl: () => [snippet("curl", curl.join("\n")), outcome],
    Python: () => [
      snippet("Install in your agent's environment", "pip install /path/to/elysium-memory/client"),
      snippet("Python", python.join("\n")),
      outcome,
    ],
    MCP: () => [
      snippet("MCP", JSON.stringify({ mcpServers: { elysium: mcp } }, null, 2)),
      h("p.hint", `Add it to your MCP client, then ask the model to ${writes ? "remember" : "recall"} something.`),
    ],
    "Sign-in link": () => snippet("Sign-in link", `${origin}${agent ? agentPath(agent.name) : "/"}#key=${secret}`),
  };
}

/** Returns the function that draws them, one at a time. */
export function keyUses(secret, apiKey) {
  const ways = uses(secret, apiKey);
  let chosen = "curl";
  const choice = (name) =>
    h("button", { type: "button", "aria-pressed": name === chosen, onclick: () => (chosen = name) }, name);
  return () => [
    h("div.tabs", { role: "group", "aria-label": "Ways to use it" }, Object.keys(ways).map(choice)),
    ways[chosen](),
  ];
}

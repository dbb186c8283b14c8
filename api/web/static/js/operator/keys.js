// Keys: listed, made and revoked.

import { h } from "../core/dom.js";
import { AGENT_NAMES, CREATE_KEY, KEYS, REVOKE_KEY } from "../core/operations.js";
import { read, write } from "../core/queries.js";
import { session } from "../core/session.js";
import { title } from "../core/format.js";
import { badge, button, choices, section, table, when } from "../ui/controls.js";
import { confirm, formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { pager } from "../ui/pager.js";
import { loaded } from "../ui/states.js";
import { showSecret } from "./secret.js";

const ROLES = {
  AGENT: "Agent: reads and writes one memory",
  READER: "Reader: reads one memory",
  OPERATOR: "Operator: everything, for every agent",
};

export function keysSection() {
  const pages = pager("keys", KEYS, 20, ["KEYS"], (data) => data.apiKeys);
  return () =>
    section(
      { id: "keys", title: "Keys", tools: button([icon("plus"), "New key"], () => createKey()) },
      loaded(pages.read({}), ({ apiKeys }) => [
        table(["Name", "Role", "Agent", "Made", ""], apiKeys.nodes.map(row)),
        pages.controls(apiKeys),
      ]),
    );
}

const isOwn = (key) => key.id === session.viewer.id;

const row = (key) => ({
  key: key.id,
  cells: [
    h("span.line", h(key.revokedAt ? "s.muted" : "strong", key.name), isOwn(key) && badge("Yours", "accent")),
    title(key.role),
    key.agent?.name ?? "All",
    when(key.createdAt),
    h(
      "span.buttons",
      key.revokedAt ? h("span.muted", "Revoked ", when(key.revokedAt)) : button("Revoke", () => revoke(key)),
    ),
  ],
});

export function createKey(agentName) {
  let role = "AGENT";
  function agentField() {
    const names = read("agent names", AGENT_NAMES, {}, ["AGENTS"]).data?.agents.nodes.map((agent) => agent.name) ?? [];
    const value = agentName ?? (names.length === 1 ? names[0] : null);
    return [
      field("Agent", "input", { name: "agent", required: true, list: "agent-names", autocapitalize: "none", value }),
      h(
        "datalist",
        { id: "agent-names" },
        names.map((name) => h("option", { value: name })),
      ),
    ];
  }
  formDialog({
    title: "New key",
    action: "Create key",
    fields: () => [
      field("Name", "input", { name: "name", required: true, placeholder: "What it is for" }),
      field("Role", "select", { name: "role", onchange: (event) => (role = event.target.value) }, choices(ROLES, role)),
      role !== "OPERATOR" && agentField(),
    ],
    submit: async ({ name, agent }) =>
      showSecret((await write(CREATE_KEY, { name, role, agent: agent?.trim() })).apiKeyCreate),
  });
}

function revoke(key) {
  const explanation = h(
    "p",
    "It stops working at once, and its subscriptions end. This cannot be undone.",
    isOwn(key) && h("strong", " You are signed in with it, and will be signed out."),
  );
  confirm(`Revoke ${key.name}?`, "Revoke key", explanation, () => write(REVOKE_KEY, { id: key.id }));
}

// Keys: listed, made and revoked.

import { h } from "../core/dom.js";
import { AGENT_NAMES, CREATE_KEY, KEYS, REVOKE_KEY, SCOPES } from "../core/operations.js";
import { read, write, writeOnce } from "../core/queries.js";
import { session } from "../core/session.js";
import { title } from "../core/format.js";
import { scopeName } from "../scopes/label.js";
import { badge, button, choices, section, table, when } from "../ui/controls.js";
import { confirm, formDialog } from "../ui/dialog.js";
import { checkbox, field, FieldError, onlyIf } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { pager } from "../ui/pager.js";
import { loaded } from "../ui/states.js";
import { keyUses } from "./key-uses.js";
import { showSecret } from "./secret.js";

const SUGGESTED = 20;
const ARRIVED = "Your earlier try did make a key, without your latest changes. Revoke it, and create this one again.";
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
    h("span.line", title(key.role), key.role === "AGENT" && key.mayErase && badge("May erase", "warn")),
    h("span.line", key.agent?.name ?? "All", key.scope && scopeName(key.scope)),
    when(key.createdAt),
    h(
      "span.buttons",
      key.revokedAt ? h("span.muted", "Revoked ", when(key.revokedAt)) : button("Revoke", () => revoke(key)),
    ),
  ],
});

export function createKey(agentName) {
  const typed = { role: "AGENT", agent: agentName, scope: "" };
  const oninput = ({ target }) => (typed[target.name] = target.value.trim());
  const action = Symbol();

  function reachFields() {
    const startingWith = typed.agent;
    const found = read("agent names", AGENT_NAMES, { startingWith, first: SUGGESTED }, ["AGENTS"]).data;
    const suggestions = found?.agents.nodes.map((agent) => agent.name) ?? [];
    if (suggestions.length === 1 && typed.agent === undefined) agentName = typed.agent = suggestions[0];
    const props = { autocapitalize: "none", oninput };
    return [
      field("Agent", "input", { name: "agent", required: true, value: agentName, suggestions, ...props }),
      field("Scope", "input", { name: "scope", placeholder: "Optional", ...scopeAdvice(typed), ...props }),
    ];
  }

  formDialog({
    title: "New key",
    action: "Create key",
    fields: () => [
      field("Name", "input", { name: "name", required: true, placeholder: "What it is for" }),
      field("Role", "select", { name: "role", oninput }, choices(ROLES, "AGENT")),
      onlyIf(typed.role !== "OPERATOR", reachFields()),
      onlyIf(
        typed.role === "AGENT",
        checkbox("May erase", { name: "mayErase", hint: "It can delete for good whatever it may write." }),
      ),
    ],
    async submit({ name, role, agent, scope, mayErase }) {
      if (scope && !scope.trim()) throw new FieldError("scope", "has only spaces. Type a name, or empty it.");
      const key = { name, role, agent: agent?.trim(), scope: scope?.trim() || null, mayErase: Boolean(mayErase) };
      const { secret, apiKey } = (await writeOnce(action, CREATE_KEY, key, ARRIVED)).apiKeyCreate;
      showSecret(`New key: ${apiKey.name}`, secret, keyUses(secret, apiKey));
    },
  });
}

/** A scope's name is exact, so a slip in typing it would bind the key to a new, empty scope. */
function scopeAdvice({ agent, scope }) {
  const variables = { agent, containing: scope, first: SUGGESTED };
  const found = variables.agent && read("key scopes", SCOPES, variables, []).data?.agent.scopes;
  const suggestions = found ? found.nodes.map(({ name }) => name) : [];
  const isNew = scope && found && found.totalCount <= SUGGESTED && !suggestions.includes(scope);
  const meaning = "A key with a scope reads that user's memory and the shared notes, and writes only that user's.";
  return { suggestions, hint: isNew ? `No scope has this name yet. ${meaning}` : meaning };
}

function revoke(key) {
  const explanation = h(
    "p",
    "It stops working at once, and its subscriptions end. This cannot be undone.",
    isOwn(key) && h("strong", " You are signed in with it, and will be signed out."),
  );
  confirm(`Revoke ${key.name}?`, "Revoke key", explanation, () => write(REVOKE_KEY, { id: key.id }));
}

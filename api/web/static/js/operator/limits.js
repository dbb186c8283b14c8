// An agent's limits, and the log of changes to them.

import { h } from "../core/dom.js";
import { LIMIT_CHANGES, LIMITS, REMOVE_LIMIT, SET_LIMIT } from "../core/operations.js";
import { read, write } from "../core/queries.js";
import { button, section, table, when } from "../ui/controls.js";
import { confirm, formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";

// Amounts stay strings: they are exact decimals, which a JavaScript number would round.
const amount = (value, unit) => (unit ? `${value} ${unit}` : value);

export function limitsSection(agent) {
  const pages = pager("limit changes", LIMIT_CHANGES, 10, ["LIMITS"], (data) => data.agent.limitChanges);
  const row = (limit) => ({
    key: limit.name,
    cells: [
      h("strong", limit.name),
      amount(limit.maximum, limit.unit),
      h(
        "span.buttons",
        button("Change", () => setLimit(agent, limit)),
        button("Remove", () => removeLimit(agent, limit)),
      ),
    ],
  });
  return () => [
    section(
      {
        id: "limits",
        title: "Limits",
        summary: "No lesson can widen one. The agent's host enforces them.",
        tools: button([icon("plus"), "Add limit"], () => setLimit(agent), { class: "quiet" }),
      },
      loaded(read("limits", LIMITS, { agent }, ["LIMITS"]), ({ agent: { limits } }) =>
        limits.length
          ? table(["Limit", "Maximum", ""], limits.map(row))
          : empty(h("strong", "No limits"), "Add one, such as the largest refund, and it will open every briefing."),
      ),
    ),
    section(
      { id: "limit-changes", title: "Changes to limits" },
      loaded(pages.read({ agent }), ({ agent: { limitChanges } }) =>
        limitChanges.totalCount
          ? [table(["Limit", "Change", "By key", "When"], limitChanges.nodes.map(change)), pages.controls(limitChanges)]
          : empty(h("strong", "No changes yet"), "Each is logged here with the key that made it."),
      ),
    ),
  ];
}

function change({ id, name, before, after, unit, keyName, createdAt }) {
  let words = `${before} → ${amount(after, unit)}`;
  if (before === null) words = `Set to ${amount(after, unit)}`;
  if (after === null) words = `Removed, was ${amount(before, unit)}`;
  return { key: id, cells: [name, words, keyName, when(createdAt)] };
}

function setLimit(agent, limit) {
  formDialog({
    title: limit ? `Change ${limit.name}` : "Add a limit",
    action: "Save limit",
    fields: () =>
      h(
        "div.fields",
        !limit &&
          field("Name", "input", { name: "name", required: true, autocapitalize: "none", placeholder: "refund" }),
        field("Maximum", "input", {
          name: "maximum",
          required: true,
          type: "number",
          min: 0,
          step: "any",
          value: limit?.maximum,
        }),
        field("Unit", "input", { name: "unit", placeholder: "Optional, such as USD", value: limit?.unit }),
      ),
    submit: ({ name, maximum, unit }) =>
      write(SET_LIMIT, { agent, limit: { name: limit?.name ?? name.trim(), maximum, unit: unit.trim() || null } }),
  });
}

function removeLimit(agent, { name }) {
  const explanation = h(
    "p",
    "A check against a limit that does not exist allows nothing, so the agent will be refused.",
  );
  confirm(`Remove ${name}?`, "Remove limit", explanation, () => write(REMOVE_LIMIT, { agent, name }));
}

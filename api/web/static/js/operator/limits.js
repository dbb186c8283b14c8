// An agent's limits, and the log of changes to them.

import { h } from "../core/dom.js";
import { ADD_LIMIT, LIMIT_CHANGES, LIMITS, REMOVE_LIMIT, UPDATE_LIMIT } from "../core/operations.js";
import { read, write } from "../core/queries.js";
import { button, section, table, when } from "../ui/controls.js";
import { confirm, formDialog } from "../ui/dialog.js";
import { edited, field } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { decimal, numberField } from "../ui/numbers.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";

// Amounts stay strings: they are exact decimals, which a JavaScript number would round.
const amount = (value, unit) => (unit ? `${value} ${unit}` : value);

const readLimits = (agent) => read("limits", LIMITS, { agent }, ["LIMITS"]);

export function limitsSection(agent) {
  const pages = pager("limit changes", LIMIT_CHANGES, 10, ["LIMITS"], (data) => data.agent.limitChanges);
  const row = (limit) => ({
    key: limit.name,
    cells: [
      h("strong", limit.name),
      amount(limit.maximum, limit.unit),
      h(
        "span.buttons",
        button("Change", () => changeLimit(agent, limit)),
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
        tools: button([icon("plus"), "Add limit"], () => addLimit(agent), { class: "quiet" }),
      },
      loaded(readLimits(agent), ({ agent: { limits } }) =>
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

function change({ id, name, before, unitBefore, after, unit, keyName, createdAt }) {
  let words = `${amount(before, unitBefore)} → ${amount(after, unit)}`;
  if (before === null) words = `Set to ${amount(after, unit)}`;
  if (after === null) words = `Removed, was ${amount(before, unit)}`;
  return { key: id, cells: [name, words, keyName, when(createdAt)] };
}

const amountFields = (limit) => [
  numberField("Maximum", { name: "maximum", required: true, value: limit?.maximum }),
  field("Unit", "input", { name: "unit", placeholder: "Optional, such as USD", value: limit?.unit }),
];

const PARSERS = {
  name: (typed) => typed.trim(),
  maximum: (typed) => decimal("maximum", typed),
  unit: (typed) => typed.trim() || null,
};
const parsed = (entered, names) => Object.fromEntries(names.map((name) => [name, PARSERS[name](entered[name])]));

function addLimit(agent) {
  formDialog({
    title: "Add a limit",
    action: "Save limit",
    fields: () =>
      h(
        "div.fields",
        field("Name", "input", { name: "name", required: true, autocapitalize: "none", placeholder: "refund" }),
        amountFields(),
      ),
    submit: (entered) => write(ADD_LIMIT, { agent, limit: parsed(entered, Object.keys(entered)) }),
  });
}

/** A field follows the stored limit until it is edited, and only the edited ones are sent. */
function changeLimit(agent, limit) {
  const { name } = limit;
  const stored = () => readLimits(agent).data?.agent.limits.find((other) => other.name === name) ?? limit;
  formDialog({
    title: `Change ${name}`,
    action: "Save limit",
    fields: () => h("div.fields", amountFields(stored())),
    submit: (entered, form) => write(UPDATE_LIMIT, { agent, name, changes: parsed(entered, edited(form)) }),
  });
}

function removeLimit(agent, { name }) {
  const explanation = h(
    "p",
    "A check against a limit that does not exist allows nothing, so the agent will be refused.",
  );
  confirm(`Remove ${name}?`, "Remove limit", explanation, () => write(REMOVE_LIMIT, { agent, name }));
}

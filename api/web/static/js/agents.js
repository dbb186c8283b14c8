// The list of agents.

import { h } from "./core/dom.js";
import { AGENTS, CREATE_AGENT } from "./core/operations.js";
import { write } from "./core/queries.js";
import { agentPath, go } from "./core/router.js";
import { isBound, isOperator, session } from "./core/session.js";
import { browserZone } from "./core/time.js";
import { number } from "./core/format.js";
import { nextReflection } from "./memory/progress.js";
import { zoneField } from "./operator/zone.js";
import { scopeName } from "./scopes/label.js";
import { badge, bar, button, table } from "./ui/controls.js";
import { formDialog } from "./ui/dialog.js";
import { field } from "./ui/form.js";
import { icon } from "./ui/icons.js";
import { pager } from "./ui/pager.js";
import { empty, loaded } from "./ui/states.js";

export const AGENT_AREAS = ["NOTES", "EXPERIENCE", "REFLECTIONS", "SETTINGS"];

export function agentsView() {
  const pages = pager("agents", AGENTS, 50, AGENT_AREAS, (data) => data.agents);
  const row = (agent) => ({
    key: agent.id,
    cells: [
      h(
        "span.line",
        h("a.agent-link", { href: agentPath(agent.name) }, avatar(agent), agent.name),
        agent.paused && badge("Paused", "warn"),
      ),
      ...(isBound() ? [scopeName(session.viewer.scope)] : figures(agent)),
    ],
  });
  // The figures are those of the whole agent, of which a bound key sees only a part.
  const headings = ["Agent", ...(isBound() ? ["Scope"] : ["Lessons", "Open promises", "Next reflection"])];
  return () => [
    h(
      "div.heading",
      h("div", h("h1", "Agents"), h("p.muted", "Each has its own notes, promises and book of lessons.")),
      isOperator() && button([icon("plus"), "New agent"], createAgent, { class: "primary" }),
    ),
    h(
      "div.card",
      loaded(pages.read({}), ({ agents }) =>
        agents.totalCount
          ? [table(headings, agents.nodes.map(row)), pages.controls(agents)]
          : empty(h("strong", "No agents yet"), "Choose New agent, then give it a key in the operator panel."),
      ),
    ),
  ];
}

const figures = (agent) => [
  h("span.line", bar(agent.lessonCount / agent.lessonCapacity), `${agent.lessonCount} of ${agent.lessonCapacity}`),
  number(agent.openPromiseCount),
  nextReflection(agent),
];

export const avatar = ({ id, name }) =>
  h("span.avatar", { class: `hue-${id % 6}`, "data-letter": name[0], "aria-hidden": true });

function createAgent() {
  formDialog({
    title: "New agent",
    action: "Create agent",
    fields: () => [
      field("Name", "input", {
        name: "name",
        required: true,
        autocapitalize: "none",
        placeholder: "support-bot",
        hint: "1 to 64 of a-z, 0-9 and the signs . _ : -",
      }),
      zoneField({ value: browserZone, hint: "Its days begin and end in this zone." }),
    ],
    async submit({ name, timeZone }) {
      const { agentCreate } = await write(CREATE_AGENT, { name: name.trim(), timeZone: timeZone.trim() });
      go(agentPath(agentCreate.name));
    },
  });
}

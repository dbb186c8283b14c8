// The list of agents.

import { h } from "./core/dom.js";
import { AGENTS, CREATE_AGENT } from "./core/operations.js";
import { write } from "./core/queries.js";
import { agentPath, go } from "./core/router.js";
import { isOperator } from "./core/session.js";
import { number } from "./core/format.js";
import { nextReflection } from "./memory/progress.js";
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
      h("span.line", bar(agent.lessonCount / agent.lessonCapacity), `${agent.lessonCount} of ${agent.lessonCapacity}`),
      number(agent.openPromiseCount),
      nextReflection(agent),
    ],
  });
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
          ? [
              table(["Agent", "Lessons", "Open promises", "Next reflection"], agents.nodes.map(row)),
              pages.controls(agents),
            ]
          : empty(h("strong", "No agents yet"), "Choose New agent, then give it a key in the operator panel."),
      ),
    ),
  ];
}

export const avatar = ({ id, name }) =>
  h("span.avatar", { class: `hue-${id % 6}`, "data-letter": name[0], "aria-hidden": true });

function createAgent() {
  formDialog({
    title: "New agent",
    action: "Create agent",
    fields: () =>
      field("Name", "input", {
        name: "name",
        required: true,
        autocapitalize: "none",
        placeholder: "support-bot",
        hint: "1 to 64 of a-z, 0-9 and the signs . _ : -",
      }),
    submit: async ({ name }) => go(agentPath((await write(CREATE_AGENT, { name: name.trim() })).agentCreate.name)),
  });
}

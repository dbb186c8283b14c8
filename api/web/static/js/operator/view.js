// The operator panel: the server's health and timing, each agent's timing, and the keys.

import { h } from "../core/dom.js";
import { AGENTS, SERVER_SETTINGS, UPDATE_SETTINGS } from "../core/operations.js";
import { read, write } from "../core/queries.js";
import { agentPath, settingsPath } from "../core/router.js";
import { number } from "../core/format.js";
import { REFLECTORS } from "../memory/progress.js";
import { badge, section, table } from "../ui/controls.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";
import { pauseButton } from "./agent-settings.js";
import { healthSection } from "./health.js";
import { keysSection } from "./keys.js";
import { source, timingForm } from "./timing.js";

export function operatorView() {
  const timing = timingForm("SERVER", (settings) => write(UPDATE_SETTINGS, { settings }));
  const pages = pager("agents", AGENTS, 20, ["SETTINGS"], (data) => data.agents);
  const keys = keysSection();
  const headings = ["Agent", "Hours", "Minimum thoughts", "Reflections run by", ""];
  return () => [
    h("div.heading", h("div", h("h1", "Operator panel"), h("p.muted", "Changes apply at once, with no restart."))),
    h(
      "div.column",
      healthSection(),
      section(
        { id: "timing", title: "Reflection timing", summary: "For every agent without a value of its own" },
        loaded(read("settings", SERVER_SETTINGS, {}, ["SETTINGS"]), ({ settings }) => timing(settings)),
      ),
      section(
        { id: "agents", title: "Each agent" },
        loaded(pages.read({}), ({ agents }) =>
          agents.totalCount
            ? [table(headings, agents.nodes.map(row)), pages.controls(agents)]
            : empty(
                h("strong", "No agents yet"),
                h("a", { href: "/" }, "Create one"),
                " to set its timing and limits.",
              ),
        ),
      ),
      keys(),
    ),
  ];
}

function row(agent) {
  const { name, settings } = agent;
  return {
    key: agent.id,
    cells: [
      h("span.line", h("a.agent-link", { href: agentPath(name) }, name), agent.paused && badge("Paused", "warn")),
      h("span.line", number(settings.reflectionHours, 3), source(settings.reflectionHoursSource)),
      h("span.line", number(settings.reflectionMinThoughts), source(settings.reflectionMinThoughtsSource)),
      REFLECTORS[agent.reflector],
      h("span.buttons", pauseButton(agent), h("a.button", { href: settingsPath(name) }, "Timing and limits")),
    ],
  };
}

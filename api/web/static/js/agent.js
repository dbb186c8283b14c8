// The parts that an agent's views share: the heading, the tabs and the not-found message.

import { AGENT_AREAS, avatar } from "./agents.js";
import { h } from "./core/dom.js";
import { AGENT } from "./core/operations.js";
import { read } from "./core/queries.js";
import { agentPath, settingsPath } from "./core/router.js";
import { isOperator } from "./core/session.js";
import { badge } from "./ui/controls.js";
import { empty, loaded } from "./ui/states.js";

/** `view` is `{ heading, tab, draw(agent) }`. */
export const agentFrame = (name, view) => () => {
  const queryState = read("agent", AGENT, { agent: name }, AGENT_AREAS);
  if (["NOT_FOUND", "INVALID"].includes(queryState.error?.code)) return missing(name);
  const tab = (href, label) => h("a", { href, "aria-current": view.tab === label ? "page" : null }, label);
  return loaded(queryState, ({ agent }) => [
    h(
      "div.heading",
      h(
        "div",
        h("p.line.crumb", avatar(agent), h("strong", agent.name), agent.paused && badge("Paused", "warn")),
        h("h1", view.heading),
      ),
      isOperator() &&
        h("nav.tabs", { "aria-label": "Agent" }, tab(agentPath(name), "Memory"), tab(settingsPath(name), "Settings")),
    ),
    view.draw(agent),
  ]);
};

const missing = (name) =>
  empty(
    h("h1", `No agent named “${name}”`),
    "It does not exist, or this key does not reach it. ",
    h("a", { href: "/" }, "See the agents"),
    ".",
  );

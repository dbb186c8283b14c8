// The parts that an agent's views share: the heading, the scope picker, the tabs and the not-found message.

import { AGENT_AREAS, avatar } from "./agents.js";
import { h } from "./core/dom.js";
import { AGENT } from "./core/operations.js";
import { read } from "./core/queries.js";
import { agentPath, conversationsPath, settingsPath } from "./core/router.js";
import { inScope, namedScope } from "./core/scope.js";
import { isOperator } from "./core/session.js";
import { forgetButton } from "./scopes/forget.js";
import { scopePicker } from "./scopes/picker.js";
import { badge } from "./ui/controls.js";
import { empty, loaded } from "./ui/states.js";

const TABS = { Memory: agentPath, Conversations: conversationsPath, Settings: settingsPath };

/** `view` is `{ heading, tab, scoped, draw(agent) }`. A view that is `scoped` has the scope picker. */
export function agentFrame(name, view) {
  const picker = scopePicker(name);
  const tab = ([label, path]) =>
    (label !== "Settings" || isOperator()) &&
    h("a", { href: inScope(path(name)), "aria-current": view.tab === label ? "page" : null }, label);
  return () => {
    const queryState = read("agent", AGENT, { agent: name, scope: namedScope() }, [...AGENT_AREAS, "MESSAGES"]);
    if (["NOT_FOUND", "INVALID"].includes(queryState.error?.code)) return missing(name);
    return loaded(queryState, ({ agent }) => [
      h(
        "div.heading",
        h(
          "div",
          h(
            "div.line.crumb",
            avatar(agent),
            h("strong", agent.name),
            agent.paused && badge("Paused", "warn"),
            view.scoped && [picker(), forgetButton(name)],
          ),
          h("h1", view.heading),
        ),
        h("nav.tabs", { "aria-label": "Agent" }, Object.entries(TABS).map(tab)),
      ),
      view.draw(agent),
    ]);
  };
}

const missing = (name) =>
  empty(
    h("h1", `No agent named “${name}”`),
    "It does not exist, or this key does not reach it. ",
    h("a", { href: "/" }, "See the agents"),
    ".",
  );

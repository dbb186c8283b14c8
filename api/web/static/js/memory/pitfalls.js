// The tool calls that fail, each with its error, its fix and how often.

import { h } from "../core/dom.js";
import { PITFALLS } from "../core/operations.js";
import { read } from "../core/queries.js";
import { hasScopes, scopeArguments } from "../core/scope.js";
import { canWrite, isBound } from "../core/session.js";
import { count, excerpt, number } from "../core/format.js";
import { erasePitfallButton } from "../erasing/sources.js";
import { scopeLabel } from "../scopes/label.js";
import { button, iconButton, section, when } from "../ui/controls.js";
import { loaded } from "../ui/states.js";
import { collapsible } from "./collapsible.js";
import { addSharedLesson } from "./note-editor.js";

const COMMONEST = 50;
// Each tool call is a message, so a working agent would have this read all the time.
const REST_SECONDS = 3;

/** The section is left out until a call has failed. */
export function pitfallsSection(agent) {
  const opened = new Set();
  const list = collapsible(3, "pitfall", opened);

  function row(pitfall) {
    const { id, scope, scopes, action, error, fix, failures, lastFailedAt } = pitfall;
    const open = opened.has(id);
    return h(
      "li.note.pitfall",
      { key: id, class: open && "open" },
      h(
        "div.note-body",
        h(
          "p.line",
          h("b", h("bdi", action)),
          h("span.bad", failures === 1 ? "Failed once" : `Failed ${count(failures, "time")}`),
        ),
        h("p.text.error", { dir: "auto" }, error),
        fix ? h("p.text", h("b.good", "What worked: "), h("bdi", fix)) : h("p.muted", "No fix is known yet."),
        h(
          "div.note-foot",
          h(
            "p.facts",
            h("span", "Last failed ", when(lastFailedAt)),
            (scope || hasScopes()) && scopeLabel(pitfall),
            scopes > 1 && h("span", `and ${count(scopes - 1, "other scope")}`),
          ),
          h("div.actions", erasePitfallButton(pitfall)),
        ),
      ),
      iconButton("chevron", "Details", () => opened.delete(id) || opened.add(id), { "aria-expanded": open }),
      open && details(agent, pitfall),
    );
  }

  return () => {
    const variables = { agent, ...scopeArguments(), first: COMMONEST };
    const queryState = read("pitfalls", PITFALLS, variables, ["MESSAGES", "EXPERIENCE"], REST_SECONDS);
    const total = queryState.data?.pitfalls.length;
    if (!total && !queryState.error) return null;
    return section(
      {
        id: "pitfalls",
        title: "Pitfalls",
        summary: total && (total < COMMONEST ? number(total) : `The ${total} commonest`),
      },
      loaded(queryState, ({ pitfalls }) => list(pitfalls, row)),
    );
  };
}

const details = (agent, pitfall) =>
  h(
    "div.details",
    h(
      "dl.entries",
      h("div", h("dt", "Tool"), h("dd", h("bdi", pitfall.tool))),
      h("div", h("dt", "Latest input"), h("dd", h("pre", pitfall.input))),
    ),
    canWrite() &&
      !isBound() &&
      hasScopes() &&
      h(
        "div.line",
        button("Share as a lesson…", () => addSharedLesson(agent, advice(pitfall))),
      ),
  );

/** A lesson comes with the advice on a tool call if it names the action. */
const advice = ({ action, error, fix }) =>
  `When ${action} fails with "${excerpt(error, 200)}", ${fix ? `what worked was: ${excerpt(fix, 500)}` : ""}`;

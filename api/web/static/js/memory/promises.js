// Open promises, the overdue first.

import { h } from "../core/dom.js";
import { PROMISES } from "../core/operations.js";
import { read } from "../core/queries.js";
import { ALL_SCOPES, hasScopes, listed, pickedScope, scopeArguments } from "../core/scope.js";
import { canChange, canWrite } from "../core/session.js";
import { number } from "../core/format.js";
import { button, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { collapsible } from "./collapsible.js";
import { setStatus } from "./note-actions.js";
import { addNote } from "./note-editor.js";
import { isOverdue, noteRow } from "./note-row.js";

// All scopes together may hold any number of promises, so only the most urgent are read.
const MOST_URGENT = 100;

export function promisesSection(agent) {
  const opened = new Set();
  const list = collapsible(8, "promise", opened);
  const verdicts = (promise) =>
    h(
      "div.verdicts",
      button([icon("check"), "Kept"], setStatus(promise, "KEPT"), { class: "keep" }),
      button([icon("cross"), "Broken"], setStatus(promise, "BROKEN"), { class: "break" }),
    );
  const row = (promise) => noteRow(promise, opened, { badges: [], aside: canChange(promise) && verdicts(promise) });

  return (summary) => {
    const first = pickedScope() === ALL_SCOPES && hasScopes() ? MOST_URGENT : null;
    const queryState = read("promises", PROMISES, { agent, ...scopeArguments(), first }, ["NOTES"]);
    const promises = listed(queryState.data?.promises ?? []);
    const overdue = promises.filter(isOverdue).length;
    const total = promises.length === first ? Math.max(first, summary.openPromiseCount) : promises.length;
    const atLeast = overdue === first && total > first ? "at least " : "";
    return section(
      {
        id: "promises",
        title: "Open promises",
        summary: total > 0 && [number(total), overdue > 0 && ` · ${atLeast}${number(overdue)} overdue`],
        tools:
          canWrite() &&
          button([icon("plus"), "Add promise"], () => addNote(agent, "PROMISE", "promise"), { class: "quiet" }),
      },
      loaded(queryState, () =>
        promises.length
          ? list(queryState.data.promises, row)
          : empty(
              h("strong", "No open promises"),
              "A promise stays here, and in every briefing, until it is kept or broken.",
            ),
      ),
      total > promises.length &&
        h("p.hint.legend", `Only the ${first} most urgent are listed. Pick a scope to see all of its promises.`),
    );
  };
}

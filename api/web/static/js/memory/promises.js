// Open promises, the overdue first.

import { h } from "../core/dom.js";
import { PROMISES } from "../core/operations.js";
import { read } from "../core/queries.js";
import { canWrite } from "../core/session.js";
import { number } from "../core/format.js";
import { button, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { collapsible } from "./collapsible.js";
import { setStatus } from "./note-actions.js";
import { addNote } from "./note-editor.js";
import { isOverdue, noteRow } from "./note-row.js";

export function promisesSection(agent) {
  const opened = new Set();
  const list = collapsible(8, "promise");
  const verdicts = (promise) =>
    h(
      "div.verdicts",
      button([icon("check"), "Kept"], setStatus(promise, "KEPT"), { class: "keep" }),
      button([icon("cross"), "Broken"], setStatus(promise, "BROKEN"), { class: "break" }),
    );
  const row = (promise) => noteRow(promise, opened, { badges: [], aside: canWrite() && verdicts(promise) });

  return () => {
    const queryState = read("promises", PROMISES, { agent }, ["NOTES"]);
    const promises = queryState.data?.promises ?? [];
    const overdue = promises.filter(isOverdue).length;
    return section(
      {
        id: "promises",
        title: "Open promises",
        summary: promises.length > 0 && [number(promises.length), overdue > 0 && ` · ${number(overdue)} overdue`],
        tools:
          canWrite() &&
          button([icon("plus"), "Add promise"], () => addNote(agent, "PROMISE", "promise"), { class: "quiet" }),
      },
      loaded(queryState, () =>
        promises.length
          ? list(promises, row)
          : empty(
              h("strong", "No open promises"),
              "A promise stays here, and in every briefing, until it is kept or broken.",
            ),
      ),
    );
  };
}

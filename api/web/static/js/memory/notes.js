// Every note, a page at a time.

import { h } from "../core/dom.js";
import { NOTES } from "../core/operations.js";
import { canWrite, isOperator } from "../core/session.js";
import { number } from "../core/format.js";
import { button, picker, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";
import { filters } from "./filters.js";
import { addNote } from "./note-editor.js";
import { noteRow } from "./note-row.js";

const ORDERS = { NEWEST: "Newest", OLDEST: "Oldest", STRONGEST: "Strongest" };

export function notesSection(agent) {
  const filter = filters("facts");
  const sorting = { order: "NEWEST" };
  const opened = new Set();
  const pages = pager("notes", NOTES, 20, ["NOTES"], (data) => data.notes);

  return () => {
    const queryState = pages.read({ agent, filter: filter.value(), ...sorting });
    return section(
      {
        id: "notes",
        title: "Notes",
        summary: queryState.data && number(queryState.data.notes.totalCount),
        tools: [
          filter.controls(),
          picker("Order", ORDERS, sorting, "order"),
          canWrite() &&
            button([icon("plus"), "Add note"], () => addNote(agent, "WORLDVIEW", "note"), { class: "quiet" }),
        ],
      },
      loaded(queryState, ({ notes }) =>
        notes.totalCount
          ? [
              h(
                "ol.rows",
                notes.nodes.map((note) => noteRow(note, opened)),
              ),
              pages.controls(notes),
            ]
          : nothing(filter),
      ),
    );
  };
}

function nothing(filter) {
  if (!filter.untouched()) return empty(h("strong", "No such notes"), "Choose another kind or status.");
  return empty(
    h("strong", "No notes yet"),
    "What the agent saves appears here at once. ",
    isOperator() && [
      h("a", { href: "/operator" }, "Make it a key"),
      " to connect it, or run ",
      h("code", "elysium demo"),
      " for an example agent.",
    ],
  );
}

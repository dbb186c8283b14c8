// Every note, or those with some tags, a page at a time.

import { h } from "../core/dom.js";
import { NOTES } from "../core/operations.js";
import { listsShared, namedScope, scopeArguments } from "../core/scope.js";
import { canWrite, isOperator } from "../core/session.js";
import { number } from "../core/format.js";
import { chosenTags, searchFilter } from "../search/state.js";
import { button, picker, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";
import { steadyOrder } from "../ui/steady-order.js";
import { filters } from "./filters.js";
import { addNote } from "./note-editor.js";
import { noteRow } from "./note-row.js";

const ORDERS = { NEWEST: "Newest", OLDEST: "Oldest", STRONGEST: "Strongest" };

export function notesSection(agent) {
  const filter = filters("facts");
  const list = noteList("notes", agent);
  const add = () => button([icon("plus"), "Add note"], () => addNote(agent, "WORLDVIEW", "note"), { class: "quiet" });
  return () =>
    list({
      filter: filter.value(),
      withShared: listsShared(),
      controls: filter.controls(),
      action: canWrite() && add(),
      whenEmpty: nothing(filter),
    });
}

/** The notes of every kind that have the chosen tags. */
export function taggedSection(agent) {
  const list = noteList("tagged", agent);
  const whenEmpty = empty(h("strong", "No such notes"), "A note must have every tag, letter for letter.");
  return () =>
    list({ filter: { ...searchFilter.value(), tags: chosenTags() }, controls: searchFilter.controls(), whenEmpty });
}

/** A search reads texts, so for "#urgent" the notes with that tag are listed above its results, if there are any. */
export function typedTagSection(agent) {
  const list = noteList("typed-tag", agent);
  return (query) => {
    if (!/^#\S{1,63}$/.test(query)) return null;
    const filter = {
      ...searchFilter.value(),
      tags: chosenTags(),
      anyTags: [query.slice(1), query],
      ignoreTagCase: true,
    };
    return list({ title: `Tagged ${query}`, filter });
  };
}

/** Without `whenEmpty`, a list is left out until it has a note. */
function noteList(id, agent) {
  const opened = new Set();
  const steady = steadyOrder();
  const pages = pager(id, NOTES, 20, ["NOTES"], (data) => data.notes);
  let order = "NEWEST";

  return ({ title = "Notes", filter, withShared = true, controls, action, whenEmpty }) => {
    const queryState = pages.read({ agent, ...scopeArguments(), filter, withShared, order });
    if (!whenEmpty && !queryState.data?.notes.totalCount) return null;
    return section(
      {
        id,
        title,
        summary: queryState.data && number(queryState.data.notes.totalCount),
        tools: [controls, picker("Order", ORDERS, order, (value) => (order = value)), action],
      },
      loaded(queryState, ({ notes }) =>
        notes.totalCount
          ? [
              h(
                "ol.rows",
                steady(notes.nodes, opened, queryState.variables).map((note) => noteRow(note, opened)),
              ),
              pages.controls(notes),
            ]
          : whenEmpty,
      ),
    );
  };
}

function nothing(filter) {
  if (filter.narrows()) return empty(h("strong", "No such notes"), "Choose another kind or status.");
  if (namedScope()) return empty(h("strong", "No notes in this scope"), "What the agent saves here appears at once.");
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

// The one note that a link points to, with its details open.

import { h } from "../core/dom.js";
import { memoryLink } from "../core/scope.js";
import { section } from "../ui/controls.js";
import { empty, loaded } from "../ui/states.js";
import { noteRow } from "./note-row.js";
import { readNote } from "./note-details.js";

export function linkedNoteSection(agent) {
  let [shown, opened] = [null, null];
  return (id) => {
    if (id !== shown) [shown, opened] = [id, new Set([id])];
    return section(
      { id: "note", title: "Note", tools: h("a.button.quiet", { href: memoryLink() }, "All notes") },
      loaded(readNote(id), ({ note }) =>
        note?.agent.name === agent
          ? h("ol.rows", noteRow(note, opened))
          : empty(h("strong", "No such note"), "It has been erased, or this key does not reach it."),
      ),
    );
  };
}

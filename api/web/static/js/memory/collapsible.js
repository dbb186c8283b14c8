// A collapsible list. It shows its first items, and any that arrived after it was first drawn.

import { h } from "../core/dom.js";
import { listed } from "../core/scope.js";
import { count } from "../core/format.js";
import { button } from "../ui/controls.js";

/** `opened` holds the ids of the rows whose details are open. A row that is hidden again is closed. */
export function collapsible(shown, noun, opened) {
  let known = null;
  let expanded = false;
  /** `row` gets a note, and whether it is new. One that is only left out of the lists so far is not. */
  return (all, row, arrange = (notes) => notes) => {
    known ??= new Set(all.map((note) => note.id));
    const notes = arrange(listed(all));
    const long = notes.length > shown + 2;
    const rows = notes.filter((note, index) => expanded || !long || index < shown || !known.has(note.id));
    const label = expanded ? "Show fewer" : `Show all ${count(notes.length, noun)}`;
    const toggle = () => {
      if (expanded) for (const { id } of notes.slice(shown)) opened.delete(id);
      expanded = !expanded;
    };
    return [
      h(
        "ol.rows",
        rows.map((note) => row(note, !known.has(note.id))),
      ),
      long && (expanded || rows.length < notes.length) && h("div.more", button(label, toggle, { class: "quiet" })),
    ];
  };
}

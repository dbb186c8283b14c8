// A collapsible list. It shows its first items, and any that arrived after it was first drawn.

import { h } from "../core/dom.js";
import { listed } from "../core/scope.js";
import { count } from "../core/format.js";
import { button } from "../ui/controls.js";

export function collapsible(shown, noun) {
  let known = null;
  let expanded = false;
  /** `row` gets a note, and whether it is new. One that is only left out of the lists so far is not. */
  return (all, row) => {
    known ??= new Set(all.map((note) => note.id));
    const notes = listed(all);
    const long = notes.length > shown + 2;
    const rows = notes.filter((note, index) => expanded || !long || index < shown || !known.has(note.id));
    const label = expanded ? "Show fewer" : `Show all ${count(notes.length, noun)}`;
    return [
      h(
        "ol.rows",
        rows.map((note) => row(note, !known.has(note.id))),
      ),
      long &&
        (expanded || rows.length < notes.length) &&
        h(
          "div.more",
          button(label, () => (expanded = !expanded), { class: "quiet" }),
        ),
    ];
  };
}

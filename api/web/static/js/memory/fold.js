// A long list that shows its head, and whatever has arrived since it was first drawn.

import { h } from "../core/dom.js";
import { count } from "../core/words.js";
import { button } from "../ui/controls.js";

export function fold(shown, noun) {
  let known = null;
  let whole = false;
  /** `row` gets a note, and whether it is new. */
  return (notes, row) => {
    known ??= new Set(notes.map((note) => note.id));
    const long = notes.length > shown + 2;
    const rows = notes.filter((note, index) => whole || !long || index < shown || !known.has(note.id));
    const label = whole ? "Show fewer" : `Show all ${count(notes.length, noun)}`;
    return [
      h(
        "ol.rows",
        rows.map((note) => row(note, !known.has(note.id))),
      ),
      long &&
        (whole || rows.length < notes.length) &&
        h(
          "div.more",
          button(label, () => (whole = !whole), { class: "quiet" }),
        ),
    ];
  };
}

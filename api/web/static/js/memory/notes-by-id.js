// The notes that have some ids, read a few at a time.

import { h } from "../core/dom.js";
import { notesNamed } from "../core/operations.js";
import { read } from "../core/queries.js";
import { number } from "../core/format.js";
import { button } from "../ui/controls.js";
import { loaded } from "../ui/states.js";

const AT_A_TIME = 20;

/** Returns the function that draws them. `draw` gets one batch, without the notes that no longer exist. */
export function notesById(ids, draw) {
  let shown = AT_A_TIME;
  function batch(start) {
    const some = ids.slice(start, start + AT_A_TIME);
    const variables = Object.fromEntries(some.map((id, place) => [`id${place}`, id]));
    const queryState = read(`notes ${some}`, notesNamed(Object.keys(variables)), variables, ["NOTES"]);
    return loaded(queryState, (data) => draw(Object.values(data).filter(Boolean)));
  }
  const more = () => button(`${number(ids.length - shown)} more`, () => (shown += AT_A_TIME), { class: "quiet" });
  return () => [
    ids.slice(0, shown).map((_, place) => place % AT_A_TIME === 0 && batch(place)),
    ids.length > shown && h("div.more", more()),
  ];
}

// Highlights the words of a text that share a prefix with a query word. It only approximates the server's matching.

import { h } from "../core/dom.js";
import { excerpt } from "../core/format.js";

const WORD = /([\p{L}\p{M}\p{N}]+)/u;
const LONG_TEXT = 400;
const COMMON = new Set(
  "a about an and are at be did do does for how i in is it of on or s that the to was we what when who with".split(" "),
);

const folded = (word) => word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const stem = (word) => (word.length > 4 ? word.replace(/(?<=...)(ing|ed|es|s|e)$/, "") : word);

function matcher(query) {
  const words = query.split(WORD).filter((_, index) => index % 2);
  const stems = words
    .map(folded)
    .filter((word) => !COMMON.has(word))
    .map(stem);
  return (word) => stems.some((start) => folded(word).startsWith(start));
}

export function highlighted(text, query) {
  const matches = matcher(query);
  return text.split(WORD).map((part, index) => (index % 2 && matches(part) ? h("mark", part) : part));
}

/** Of a long text, only the passage that the server found to match best, or else its start. */
export function passageOf(text, passage, query) {
  const start = text.length > LONG_TEXT ? text.indexOf(passage) : -1;
  if (start < 0) return highlighted(excerpt(text, LONG_TEXT), query);
  return [start > 0 && "… ", highlighted(passage, query), start + passage.length < text.trimEnd().length && " …"];
}

// Highlights the words of a note that share a prefix with a query word. It only approximates the server's matching.

import { h } from "../core/dom.js";

const WORD = /([\p{L}\p{M}\p{N}]+)/u;
const COMMON = new Set(
  "a about an and are at be did do does for how i in is it of on or s that the to was we what when who with".split(" "),
);

const folded = (word) => word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const stem = (word) => (word.length > 4 ? word.replace(/(?<=...)(ing|ed|es|s|e)$/, "") : word);

export function highlighted(text, query) {
  const words = query.split(WORD).filter((_, index) => index % 2);
  const stems = words
    .map(folded)
    .filter((word) => !COMMON.has(word))
    .map(stem);
  const matches = (word) => stems.some((start) => word.startsWith(start));
  return text.split(WORD).map((part, index) => (index % 2 && matches(folded(part)) ? h("mark", part) : part));
}

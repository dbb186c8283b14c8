// Highlights the words of a text that share a prefix with a query word. It only approximates the server's matching.

import { h } from "../core/dom.js";
import { excerpt } from "../core/format.js";

const WORD = /([\p{L}\p{M}\p{N}]+)/u;
const PASSAGE = 400;
const LEAD = 80;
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

/** Of a long text, only the part that starts a little before its first highlighted word. */
export function passage(text, query) {
  const matches = matcher(query);
  const words = text.length > PASSAGE ? [...text.matchAll(new RegExp(WORD, "gu"))] : [];
  const found = words.find(([word]) => matches(word))?.index ?? 0;
  const start = found > PASSAGE - LEAD ? words.find(({ index }) => index >= found - LEAD).index : 0;
  return [start > 0 && "…", highlighted(excerpt(text.slice(start), PASSAGE), query)];
}

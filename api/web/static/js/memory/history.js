// A note's history: what each edit changed, the latest first.

import { h } from "../core/dom.js";
import { NOTE_HISTORY } from "../core/operations.js";
import { read } from "../core/queries.js";
import { day, full } from "../core/time.js";
import { excerpt, title } from "../core/format.js";
import { disclosure } from "../ui/controls.js";
import { loaded } from "../ui/states.js";

/** A page's oldest version only shows what the next one changed, so it is also the newest of the page before. */
export const VERSIONS_PER_PAGE = 11;

const FIELDS = {
  Status: ({ status }) => title(status),
  Importance: ({ importance }) => String(importance),
  Due: ({ dueAt, dueDate }) => (dueDate ? day(dueDate) : dueAt && full(dueAt)),
  Pinned: ({ pinned }) => (pinned ? "yes" : "no"),
  Ends: ({ expiresAt }) => expiresAt && full(expiresAt),
  Tags: ({ tags }) => tags.map((tag) => `#${tag}`).join(" "),
  Metadata: ({ metadata }) => metadata && JSON.stringify(metadata),
};

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const openedPages = new Set();

/** `versions` are a page of `Note.history`, the oldest first. */
export function history(id, versions) {
  const hasEarlier = versions.length === VERSIONS_PER_PAGE;
  const entries = versions.map((version, index) => entry(version, versions[index - 1])).slice(hasEarlier ? 1 : 0);
  const name = `history ${id} ${versions[0].version}`;
  const variables = { id, before: versions[0].version + 1, versions: VERSIONS_PER_PAGE };
  const earlier = () =>
    loaded(read(name, NOTE_HISTORY, variables, []), ({ note }) => note && history(id, note.history));
  return [h("ol.history", entries.reverse()), hasEarlier && disclosure(openedPages, name, "Earlier changes", earlier)];
}

function entry(version, previous) {
  const { since, estimated, text } = version;
  return h(
    "li",
    { key: version.version },
    h(
      "p.facts",
      h("b", previous ? "Changed" : "Saved"),
      h("time", { datetime: since }, full(since)),
      estimated && h("span", { title: "The note is older than the keeping of versions." }, "Estimated"),
    ),
    text !== previous?.text && h("p.text", { dir: "auto" }, previous ? difference(previous.text, text) : text),
    previous && Object.entries(FIELDS).map(([label, shown]) => change(label, shown(previous), shown(version))),
  );
}

function change(label, before, after) {
  const value = (text) => h("bdi", excerpt(text || "none", 200));
  return before !== after && h("p", h("span.muted", `${label} `), value(before), " → ", value(after));
}

/** Marks the words between the start and the end that both texts have in common. */
function difference(before, after) {
  const [old, now] = [before, after].map((text) => Array.from(WORDS.segment(text), ({ segment }) => segment));
  const shortest = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === now[start]) start++;
  while (start + end < shortest && old.at(-1 - end) === now.at(-1 - end)) end++;
  const marked = (tag, spoken, words) => {
    const text = words.slice(start, words.length - end).join("");
    return text && h(tag, h("span.visually-hidden", spoken), text);
  };
  return [
    now.slice(0, start).join(""),
    marked("del", "removed: ", old),
    marked("ins", " added: ", now),
    now.slice(now.length - end).join(""),
  ];
}

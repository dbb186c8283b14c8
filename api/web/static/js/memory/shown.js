// What the briefing that opened a thought showed, and why.

import { h } from "../core/dom.js";
import { SHOWN } from "../core/operations.js";
import { read } from "../core/queries.js";
import { noteLink } from "../core/scope.js";
import { excerpt, title } from "../core/format.js";
import { messageFacts } from "../conversations/message.js";
import { audience } from "../scopes/label.js";
import { when } from "../ui/controls.js";
import { loaded } from "../ui/states.js";
import { kindLabel, statusBadge } from "./note-row.js";

// A briefing quotes no more than this of a message. A longer note is behind its link.
const WIDTH = 1280;
const FEW = 4;
const NOTHING = "Its briefing showed no memory, or the thought is over 90 days old, or it was not opened with one.";

export const shownTo = (id) =>
  h(
    "div.shown",
    loaded(read(`shown ${id}`, SHOWN, { id }, ["NOTES", "MESSAGES", "EXPERIENCE"]), ({ experience }) =>
      experience?.shown.length ? sections(experience.shown) : h("p.muted", NOTHING),
    ),
  );

const sections = (shown) => [
  h("p.hint", "Its briefing showed these. An edited note has its present text, and what was erased is left out."),
  [...new Set(shown.map(({ section }) => section))].map((heading) =>
    listing(
      heading,
      shown.filter(({ section }) => section === heading),
    ),
  ),
];

/** A long list that is all there for one reason, as open promises are, starts folded, so that the matches stand out. */
function listing(heading, entries) {
  const open = entries.length <= FEW || new Set(entries.map(({ why }) => String(why))).size > 1;
  const summary = h("summary", h("b", heading), " ", h("span.muted", entries.length));
  return h("details.listing", { key: heading, open }, summary, h("ul", entries.map(entry)));
}

/** The passages of a text that were quoted, with "…" for what was left out. Without any, it was shown whole. */
function quotation(text, passages) {
  const own = passages.filter((passage) => text.includes(passage)).map((passage) => passage.trim());
  if (!own.length) return h("bdi", excerpt(text, WIDTH));
  const [starts, ends] = [text.trimStart().startsWith(own[0]), text.trimEnd().endsWith(own.at(-1))];
  const gap = (passage, place) => place > 0 && (text.includes(`${own[place - 1]} ${passage}`) ? " " : " … ");
  return h(
    "bdi",
    !starts && "… ",
    own.map((passage, place) => [gap(passage, place), passage]),
    !ends && " …",
  );
}

function entry({ why, passages, note, message, experience }) {
  const text = quotation((note ?? message ?? experience).text, passages);
  return h(
    "li",
    note && h("p.facts", kindLabel(note), statusBadge(note), audience(note)),
    message && messageFacts(message, passages[0]),
    experience && h("p.facts", h("b", title(experience.kind)), when(experience.createdAt)),
    h("p.text", note ? h("a.plain", { href: noteLink(note) }, text) : text),
    experience?.result && h("p.text.muted", "→ ", quotation(experience.result, passages)),
    why.length > 0 && h("p.why", "Why: ", h("bdi", why.join(" · "))),
  );
}

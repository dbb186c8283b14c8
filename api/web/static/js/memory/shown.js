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

const WIDTH = 240;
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
  h("p.hint", "Its briefing showed these. Each has its present text, and what was erased since is left out."),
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

function entry({ why, note, message, experience }) {
  const text = h("bdi", excerpt((note ?? message ?? experience).text, WIDTH));
  return h(
    "li",
    note && h("p.facts", kindLabel(note), statusBadge(note), audience(note)),
    message && messageFacts(message),
    experience && h("p.facts", h("b", title(experience.kind)), when(experience.createdAt)),
    h("p.text", note ? h("a.plain", { href: noteLink(note) }, text) : text),
    why.length > 0 && h("p.why", "Why: ", h("bdi", why.join(" · "))),
  );
}

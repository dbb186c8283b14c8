// One hit of each sort, with why it matched. A note's also draws the three factors of its score.

import { h } from "../core/dom.js";
import { excerpt, figure } from "../core/format.js";
import { messageFacts, speakerOf } from "../conversations/message.js";
import { experienceItem } from "../memory/experience.js";
import { noteRow } from "../memory/note-row.js";
import { bar } from "../ui/controls.js";
import { highlighted, passageOf } from "./highlight.js";

// A message of fewer characters, such as "Yes, in Porto", is shown after the one before it.
const SHORT_MESSAGE = 60;

const reasons = ({ why }) => why.length > 0 && h("p.why", "Why: ", h("bdi", why.join(" · ")));

/** `share` gives the length of a relevance's bar. */
export const noteHit = (hit, query, opened, share) =>
  noteRow(hit.note, opened, {
    text: highlighted(hit.note.text, query),
    below: reasons(hit),
    aside: factors(hit, share),
  });

export function messageHit(hit, query) {
  const { id, text, previous, toolCall } = hit.message;
  return h(
    "li.hit",
    { key: id },
    messageFacts(hit.message, hit.passage),
    text.length < SHORT_MESSAGE &&
      previous?.text &&
      h("p.link-line", h("b", speakerOf(previous)), " ", h("bdi", highlighted(excerpt(previous.text, 160), query))),
    toolCall && h("p.link-line", h("bdi", highlighted(excerpt(toolCall.input, 160), query))),
    h("p.text", { dir: "auto" }, passageOf(text, hit.passage, query)),
    reasons(hit),
  );
}

export const experienceHit = (hit, query) =>
  h(
    "li.hit",
    { key: hit.experience.id },
    experienceItem(hit.experience, (text) => passageOf(text, hit.passage, query)),
    reasons(hit),
  );

/** Relevances lie orders of magnitude apart: on a linear scale every bar but one would be empty. */
export function logScale(values) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const top = Math.max(...logs);
  const span = Math.max(2, (top - Math.min(...logs)) * 1.1);
  return (value) => (value > 0 ? 1 - (top - Math.log10(value)) / span : 0);
}

function factors({ relevance, score, note }, share) {
  const factor = (label, shown, drawn) => h("div", h("dt", label), h("dd", shown, drawn));
  return h(
    "dl.factors",
    factor("Relevance", figure(relevance), bar(share(relevance))),
    factor("Importance", note.importance, bar(note.importance / 5, "warn")),
    factor("Recency", figure(note.recency), bar(note.recency, "good")),
    factor("Score", figure(score)),
  );
}

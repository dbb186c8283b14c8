// Thoughts, moves, experiments and goals.

import { h } from "../core/dom.js";
import { title } from "../core/format.js";
import { scopeLabel } from "../scopes/label.js";
import { badge, when } from "../ui/controls.js";

export const experienceList = (items) =>
  h(
    "ul.experience",
    items.map((item) => h("li", { key: item.id }, experienceItem(item))),
  );

/** `shown` draws its text and its result. */
export const experienceItem = ({ kind, text, status, succeeded, result, createdAt, scope }, shown = String) => [
  h(
    "p.facts",
    h("b", title(kind)),
    when(createdAt),
    succeeded !== null && (succeeded ? badge("Went well", "good") : badge("Went badly", "bad")),
    status === "DROPPED" && badge("Dropped"),
    status === "OPEN" && kind !== "THOUGHT" && badge("Open"),
    scope && scopeLabel({ scope }),
  ),
  h("p.text", { dir: "auto" }, shown(text)),
  result && h("p.text.muted", { dir: "auto" }, "→ ", shown(result)),
];

// Thoughts, moves, experiments and goals.

import { h } from "../core/dom.js";
import { title } from "../core/format.js";
import { badge, when } from "../ui/controls.js";

export const experienceList = (items) => h("ul.experience", items.map(item));

const item = ({ id, kind, text, status, succeeded, result, createdAt }) =>
  h(
    "li",
    { key: id },
    h(
      "p.facts",
      h("b", title(kind)),
      when(createdAt),
      succeeded !== null && (succeeded ? badge("Went well", "good") : badge("Went badly", "bad")),
      status === "DROPPED" && badge("Dropped"),
      status === "OPEN" && kind !== "THOUGHT" && badge("Open"),
    ),
    h("p.text", { dir: "auto" }, text),
    result && h("p.text.muted", { dir: "auto" }, `→ ${result}`),
  );

// Thoughts, moves, experiments and goals.

import { h } from "../core/dom.js";
import { title } from "../core/format.js";
import { eraseExperienceButton } from "../erasing/sources.js";
import { scopeLabel } from "../scopes/label.js";
import { badge, disclosure, iconButton, when } from "../ui/controls.js";
import { pager } from "../ui/pager.js";
import { loaded } from "../ui/states.js";
import { shownTo } from "./shown.js";

// The thoughts whose briefings are open.
const explained = new Set();

export const experienceList = (items) =>
  h(
    "ul.experience",
    items.map((item) => h("li", { key: item.id }, experienceItem(item))),
  );

/** Returns the function that draws a list of experience, which is read a page at a time once it is opened. */
export function experiencePages(opened = new Set()) {
  const pagers = new Map();
  return (key, label, operation, variables, connectionOf) =>
    disclosure(opened, key, label, () => {
      if (!pagers.has(key)) pagers.set(key, pager(key, operation, 10, ["EXPERIENCE", "REFLECTIONS"], connectionOf));
      return loaded(pagers.get(key).read(variables), (data) => {
        const page = connectionOf(data);
        if (!page?.nodes.length) return h("p.hint", "No thought, move, experiment or goal has been recorded.");
        return [experienceList(page.nodes), pagers.get(key).controls(page)];
      });
    });
}

/** `shown` draws its text and its result. */
export const experienceItem = ({ id, kind, text, status, succeeded, result, createdAt, scope }, shown = String) => [
  h(
    "p.facts",
    h("b", title(kind)),
    when(createdAt),
    succeeded !== null && (succeeded ? badge("Went well", "good") : badge("Went badly", "bad")),
    status === "DROPPED" && badge("Dropped"),
    status === "OPEN" && kind !== "THOUGHT" && badge("Open"),
    scope && scopeLabel({ scope }),
    kind === "THOUGHT" &&
      iconButton("eye", "What it was shown", () => explained.delete(id) || explained.add(id), {
        "aria-expanded": explained.has(id),
      }),
    eraseExperienceButton({ id, kind, text, scope }),
  ),
  h("p.text", { dir: "auto" }, shown(text)),
  result && h("p.text.muted", { dir: "auto" }, "→ ", shown(result)),
  explained.has(id) && shownTo(id),
];

// A preview of the briefing that the agent would get.

import { h } from "../core/dom.js";
import { BRIEFING } from "../core/operations.js";
import { forget, poll, read } from "../core/queries.js";
import { hasScopes, namedScope } from "../core/scope.js";
import { HOUR, now } from "../core/time.js";
import { count } from "../core/format.js";
import { button, section } from "../ui/controls.js";
import { snippet } from "../ui/snippet.js";
import { loaded } from "../ui/states.js";

const AREAS = ["NOTES", "MESSAGES", "EXPERIENCE", "LIMITS", "REFLECTIONS"];

export function briefingSection(agent) {
  let situation = "";
  let asked = false;

  function oninput(event) {
    situation = event.target.value;
    asked = Boolean(situation.trim());
    if (!asked) forget("briefing");
  }

  function answer() {
    const variables = { agent, scope: namedScope(), situation: situation.trim() || null };
    const queryState = read("briefing", BRIEFING, variables, AREAS);
    if (queryState.data?.briefing.degraded) poll(queryState);
    if (queryState.data && !queryState.busy) followDeadlines(queryState);
    return loaded(queryState, ({ briefing: { text, overBudget, degraded } }) => [
      degraded && h("p.notice.warn", "Search is degraded, so matches for the situation may be missing."),
      overBudget && h("p.notice.warn", "Limits and open promises alone overfill the briefing. Settle some promises."),
      text
        ? snippet(`Briefing, ${count([...text].length, "character")}`, text, text.split("\n").map(line))
        : h("p.muted", "The briefing is empty: the agent has no notes and no limits yet."),
    ]);
  }

  return () =>
    section(
      { id: "briefing", title: "What would the agent see?" },
      h(
        "div.card-body.stack",
        h(
          "textarea",
          {
            rows: 2,
            dir: "auto",
            "aria-label": "Situation",
            placeholder: "Describe a situation to read its briefing",
            oninput,
          },
          situation,
        ),
        h(
          "p.hint",
          "This records no thought. ",
          button(asked ? "Hide briefing" : "Show briefing", () => (asked = !asked), { class: "link" }),
        ),
        asked && !namedScope() && hasScopes() && h("p.hint", "Pick a scope to read one user's briefing."),
        asked && answer(),
      ),
    );
}

/** No event says that a promise has fallen due, so the briefing is read again when the next one does. */
function followDeadlines(queryState) {
  const coming = queryState.data.briefing.openPromises.filter(({ overdue, overdueAt }) => overdueAt && !overdue);
  const seconds = Math.min(...coming.map(({ overdueAt }) => (Date.parse(overdueAt) - now()) / 1000));
  if (seconds < HOUR / 1000) poll(queryState, Math.max(seconds, 1));
}

/** Emphasises headings and dims each entry's id and date, without changing the text. */
function line(text) {
  if (text.startsWith("#")) return h("b", text);
  const [, facts = "", rest] = text.match(/^(- \[.*?\])?(.*)$/s);
  return h("span", h("span.muted", facts), rest);
}

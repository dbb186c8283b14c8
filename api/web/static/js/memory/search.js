// Search as you type. Each hit draws the three factors of its score.

import { h } from "../core/dom.js";
import { SEARCH } from "../core/operations.js";
import { forget, poll, read } from "../core/queries.js";
import { count, figure } from "../core/format.js";
import { bar, button, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { filters } from "./filters.js";
import { highlighted } from "./highlight.js";
import { noteRow } from "./note-row.js";

const FIRST_PAGE_SIZE = 20;
const MAX_HITS = 100;

export function searchPanel(agent) {
  const filter = filters("all");
  const opened = new Set();
  let query = "";
  let first = FIRST_PAGE_SIZE;

  function type(text) {
    [query, first] = [text.trim(), FIRST_PAGE_SIZE];
    if (!query) forget("search");
  }

  const box = () =>
    h(
      "div.search",
      { role: "search" },
      icon("search"),
      h("input", {
        type: "search",
        "aria-label": "Search memory and lessons",
        "aria-keyshortcuts": "/",
        placeholder: "Search, or ask a question",
        autocomplete: "off",
        oninput: (event) => type(event.target.value),
        onkeydown: (event) => event.key === "Escape" && !event.isComposing && type((event.target.value = "")),
      }),
      !query && h("kbd", { "aria-hidden": true }, "/"),
    );

  function results() {
    if (!query) return null;
    const queryState = read("search", SEARCH, { agent, query, filter: filter.value(), first }, ["NOTES"]);
    if (queryState.data?.search.degraded) poll(queryState);
    const found = queryState.data?.search.hits.length;
    const summary = h(
      "span",
      { role: "status" },
      queryState.data && (found === first ? `The best ${found}` : count(found, "hit")),
    );
    return section(
      { id: "results", title: "Results", summary, tools: filter.controls() },
      loaded(queryState, ({ search: { degraded, hits } }) => [
        degraded &&
          h("p.notice.warn", "Part of the search is out of reach or catching up, so some matches may be missing."),
        found ? groups(hits, queryState.variables.query, opened) : nothing(queryState.variables.query, filter),
        found === FIRST_PAGE_SIZE &&
          h(
            "div.more",
            button("Show more", () => (first = MAX_HITS), { class: "quiet" }),
          ),
      ]),
    );
  }

  return { box, results };
}

function groups(hits, query, opened) {
  const share = logScale(hits.map((hit) => hit.relevance));
  const row = (hit) =>
    noteRow(hit.note, opened, { text: highlighted(hit.note.text, query), aside: factors(hit, share) });
  const group = (heading, members) =>
    members.length > 0 && [h("h3.group", { key: heading }, heading), h("ol.rows", { key: heading }, members.map(row))];
  const isLesson = (hit) => hit.note.kind === "LESSON";
  return [
    group("Lessons", hits.filter(isLesson)),
    group(
      "Notes",
      hits.filter((hit) => !isLesson(hit)),
    ),
    h(
      "p.hint.legend",
      "Lessons come first; each group is in order of score. Relevance is drawn on a logarithmic scale, against the ",
      "best match. Recency halves every 30 days.",
    ),
  ];
}

/** Relevances lie orders of magnitude apart: on a linear scale every bar but one would be empty. */
function logScale(values) {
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

const nothing = (query, filter) =>
  empty(
    h("strong", `Nothing matches “${query}”`),
    filter.untouched()
      ? "Try other words, or include archived notes with the status filter."
      : "Try other words, or wider filters.",
  );

addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (
    event.key !== "/" ||
    !box ||
    event.ctrlKey ||
    event.metaKey ||
    event.target.closest("input, textarea, select, dialog")
  )
    return;
  event.preventDefault();
  box.select();
  box.focus();
});

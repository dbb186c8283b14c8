// The results of a search: lessons, other notes, messages and experience.

import { h } from "../core/dom.js";
import { SEARCH } from "../core/operations.js";
import { poll, read } from "../core/queries.js";
import { scopeArguments } from "../core/scope.js";
import { count, excerpt } from "../core/format.js";
import { badge, button, section } from "../ui/controls.js";
import { empty, loaded } from "../ui/states.js";
import { steadyOrder } from "../ui/steady-order.js";
import { experienceHit, logScale, messageHit, noteHit } from "./hits.js";
import { chosenTags, isThorough, searchFilter } from "./state.js";

const FIRST_PAGE_SIZE = 20;
const MAX_HITS = 100;

export function resultsSection(agent) {
  const opened = new Set();
  const steady = steadyOrder();
  let extendedQuery = null;

  /** The lists that have hits, each with its rows. */
  function groupsOf({ hits, messages = [], experience = [] }, variables) {
    const { query } = variables;
    const share = logScale(hits.map((hit) => hit.relevance));
    const identified = hits.map((hit) => ({ id: hit.note.id, ...hit }));
    const ordered = steady(identified, opened, variables);
    const notes = (areLessons) =>
      ordered
        .filter((hit) => (hit.note.kind === "LESSON") === areLessons)
        .map((hit) => noteHit(hit, query, opened, share));
    return [
      { heading: "Lessons", noun: "lesson", rows: notes(true) },
      { heading: "Notes", noun: "note", rows: notes(false) },
      { heading: "Messages", noun: "message", rows: messages.map((hit) => messageHit(hit, query)) },
      { heading: "Experience", noun: "experience", rows: experience.map((hit) => experienceHit(hit, query)) },
    ].filter(({ rows }) => rows.length);
  }

  return (query) => {
    const [thorough, tags] = [isThorough(), chosenTags()];
    const variables = {
      agent,
      ...scopeArguments(),
      query,
      filter: { ...searchFilter.value(), tags },
      first: query === extendedQuery ? MAX_HITS : FIRST_PAGE_SIZE,
      thorough,
      typing: !thorough,
      notesOnly: tags.length > 0 || searchFilter.narrows(),
    };
    const queryState = read("search", SEARCH, variables, ["NOTES", "MESSAGES", "EXPERIENCE"]);
    const { data, variables: answered } = queryState;
    if (data?.search.degraded) poll(queryState);
    const groups = data ? groupsOf(data.search, answered) : [];
    const isCut = data && Object.values(data.search).some((list) => list.length === answered.first);
    const summary = h("span.line", { role: "status" }, data && [tally(groups, isCut), mode(thorough, data.health)]);
    return section(
      { id: "results", title: "Results", summary, tools: searchFilter.controls() },
      loaded(queryState, ({ search }) => [
        search.degraded &&
          h("p.notice.warn", "Part of the search is out of reach or catching up, so some matches may be missing."),
        groups.length ? groups.map(group) : nothing(answered),
        search.hits.length > 0 && legend(),
        isCut &&
          answered.first < MAX_HITS &&
          h(
            "div.more",
            button("Show more", () => (extendedQuery = query), { class: "quiet" }),
          ),
      ]),
    );
  };
}

const group = ({ heading, noun, rows }) => [
  h("h3.group", { id: `${noun}-hits`, tabindex: -1 }, heading),
  h("ol.rows", { key: heading }, rows),
];

function tally(groups, isCut) {
  const link = ({ noun, rows }) => h("a.plain", { href: `#${noun}-hits` }, count(rows.length, noun));
  const links = groups.map((one, index) => [index > 0 && ", ", link(one)]);
  return h("span", isCut && "The best ", groups.length ? links : "No hits");
}

/** Only the answer to a thorough search has `health`. */
function mode(thorough, health) {
  if (!thorough) return null;
  if (!health) return badge("Searching thoroughly…");
  return health.reranker.state === "ok" ? badge("Thorough", "accent") : badge("Not thorough: no reranker is running");
}

const legend = () =>
  h(
    "p.hint.legend",
    "Lessons and notes are in order of score. Relevance is drawn on a logarithmic scale, against the best match. ",
    "Recency halves every 30 days.",
  );

const nothing = ({ query, notesOnly }) =>
  empty(
    h("strong", `Nothing matches “${excerpt(query)}”`),
    notesOnly
      ? "Try other words, or wider filters."
      : "Try other words, or include archived notes with the status filter.",
  );

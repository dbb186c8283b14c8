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
// Where there are several groups, each starts with this many rows, so that the later ones are in reach.
const GLIMPSE = 5;

export function resultsSection(agent) {
  const opened = new Set();
  const steady = steadyOrder();
  // The groups that have been expanded, and the query that this holds for.
  let expanded = { query: null, nouns: new Set() };

  /** The lists that have hits. One that `isCut` has more than were asked for. */
  function groupsOf({ hits, messages = [], experience = [] }, variables) {
    const { query, first, filter, thorough } = variables;
    const share = logScale(hits.map((hit) => hit.relevance));
    const identified = hits.map((hit) => ({ id: hit.note.id, ...hit }));
    const ordered = steady(identified, opened, { query, filter, thorough });
    const lessons = ordered.filter((hit) => hit.note.kind === "LESSON");
    const others = ordered.filter((hit) => hit.note.kind !== "LESSON");
    const group = (heading, noun, members, row, found = members) => ({
      heading,
      noun,
      rows: members.map((hit) => row(hit, query, opened, share)),
      isCut: found.length === first,
    });
    return [
      group("Lessons", "lesson", lessons, noteHit),
      group("Notes", "note", others, noteHit, hits),
      group("Messages", "message", messages, messageHit),
      group("Experience", "experience", experience, experienceHit),
    ].filter(({ rows }) => rows.length);
  }

  function drawGroup({ heading, noun, rows, isCut }, _, groups) {
    const isExpanded = expanded.nouns.has(noun);
    const shown = isExpanded || groups.length === 1 || rows.length <= GLIMPSE + 1 ? rows : rows.slice(0, GLIMPSE);
    return h(
      "div.hits",
      { id: `${noun}-hits`, tabindex: -1 },
      h("h3.group", heading),
      h("ol.rows", shown),
      !isExpanded &&
        (isCut || shown !== rows) &&
        h(
          "div.more",
          button(`More ${heading.toLowerCase()}`, () => expanded.nouns.add(noun), { class: "quiet" }),
        ),
    );
  }

  return (query) => {
    if (query !== expanded.query) expanded = { query, nouns: new Set() };
    const [thorough, tags] = [isThorough(), chosenTags()];
    const variables = {
      agent,
      ...scopeArguments(),
      query,
      filter: { ...searchFilter.value(), tags },
      first: expanded.nouns.size ? MAX_HITS : FIRST_PAGE_SIZE,
      thorough,
      typing: !thorough,
      notesOnly: tags.length > 0 || searchFilter.narrows(),
    };
    const queryState = read("search", SEARCH, variables, ["NOTES", "MESSAGES", "EXPERIENCE"]);
    const { data, variables: answered } = queryState;
    if (data?.search.degraded) poll(queryState);
    const groups = data ? groupsOf(data.search, answered) : [];
    const summary = h("span.line", { role: "status" }, data && [tally(groups), mode(thorough, data.health)]);
    return section(
      { id: "results", title: "Results", summary, tools: searchFilter.controls() },
      loaded(queryState, ({ search }) => [
        search.degraded &&
          h("p.notice.warn", "Part of the search is out of reach or catching up, so some matches may be missing."),
        groups.length ? groups.map(drawGroup) : nothing(answered),
        search.hits.length > 0 && legend(),
      ]),
    );
  };
}

function tally(groups) {
  const link = ({ noun, rows, isCut }) =>
    h("a.plain", { href: `#${noun}-hits` }, isCut ? `${rows.length}+ ${noun}s` : count(rows.length, noun));
  return h("span.tally", groups.length ? groups.map((group, index) => [index > 0 && ", ", link(group)]) : "No hits");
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

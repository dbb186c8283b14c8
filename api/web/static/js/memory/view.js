// "Memory and lessons": the search box, and under it the hits, a linked note or the lists.

import { h } from "../core/dom.js";
import { forget } from "../core/queries.js";
import { parameter } from "../core/router.js";
import { isBound } from "../core/session.js";
import { lessonsSection } from "../lessons/book.js";
import { reviewSection, waitingNotice } from "../lessons/review.js";
import { sharedSwitch } from "../scopes/label.js";
import { searchBox } from "../search/box.js";
import { resultsSection } from "../search/results.js";
import { chosenTags, typedText } from "../search/state.js";
import { weeksSection } from "../weeks/section.js";
import { alwaysKnownSection } from "./always-known.js";
import { briefingSection } from "./briefing.js";
import { linkedNoteSection } from "./linked-note.js";
import { notesSection, taggedSection, typedTagSection } from "./notes.js";
import { pitfallsSection } from "./pitfalls.js";
import { promisesSection } from "./promises.js";
import { reflectionsSection } from "./reflections.js";

const SECTIONS = {
  promises: "Promises",
  known: "Always known",
  lessons: "Lessons",
  pitfalls: "Pitfalls",
  notes: "Notes",
  briefing: "Briefing",
  weeks: "Weeks",
  reflections: "Reflections",
};

const sectionLinks = (sections) =>
  h(
    "nav.section-links",
    { "aria-label": "Sections" },
    sections.map(({ props: { id } }) => h("a", { href: `#${id}` }, SECTIONS[id])),
  );

export function memoryView(name) {
  const [results, tagged, linkedNote] = [resultsSection(name), taggedSection(name), linkedNoteSection(name)];
  const [review, typedTag] = [reviewSection(name), typedTagSection(name)];
  const lists = [promisesSection, alwaysKnownSection, lessonsSection, pitfallsSection, notesSection].map((open) =>
    open(name),
  );
  // A key that is bound to a scope is shown no reflection, not even its scope's own.
  const sidebar = [briefingSection(name), weeksSection(name), !isBound() && reflectionsSection(name)].filter(Boolean);

  function overview(agent) {
    const columns = [lists, sidebar].map((sections) => sections.map((draw) => draw(agent)).filter(Boolean));
    return [
      sharedSwitch(),
      waitingNotice(agent),
      sectionLinks(columns.flat()),
      h(
        "div.columns",
        columns.map((sections) => h("div.column", sections)),
      ),
    ];
  }

  function content(agent) {
    const query = typedText().trim();
    if (query) return h("div.column", typedTag(query), results(query));
    forget("search");
    if (chosenTags().length) return tagged();
    forget("tagged");
    if (parameter("review")) return review(parameter("review"));
    return parameter("note") ? linkedNote(parameter("note")) : overview(agent);
  }

  return { heading: "Memory and lessons", tab: "Memory", scoped: true, draw: (agent) => [searchBox(), content(agent)] };
}

// "Memory and lessons": the search box, and under it either the hits or the lists.

import { h } from "../core/dom.js";
import { briefingSection } from "./briefing.js";
import { lessonsSection } from "./lessons.js";
import { notesSection } from "./notes.js";
import { promisesSection } from "./promises.js";
import { reflectionsSection } from "./reflections.js";
import { searchPanel } from "./search.js";

const SECTIONS = {
  promises: "Promises",
  lessons: "Lessons",
  notes: "Notes",
  briefing: "Briefing",
  reflections: "Reflections",
};

const sectionLinks = () =>
  h(
    "nav.section-links",
    { "aria-label": "Sections" },
    Object.entries(SECTIONS).map(([id, label]) => h("a", { href: `#${id}` }, label)),
  );

export function memoryView(name) {
  const search = searchPanel(name);
  const lists = [promisesSection(name), lessonsSection(name), notesSection(name)];
  const sidebar = [briefingSection(name), reflectionsSection(name)];
  const column = (sections, agent) =>
    h(
      "div.column",
      sections.map((draw) => draw(agent)),
    );
  return {
    heading: "Memory and lessons",
    tab: "Memory",
    draw: (agent) => [
      search.box(),
      search.results() ?? [sectionLinks(), h("div.columns", column(lists, agent), column(sidebar, agent))],
    ],
  };
}

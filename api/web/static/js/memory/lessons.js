// The lesson book, strongest first.

import { h } from "../core/dom.js";
import { LESSONS } from "../core/operations.js";
import { read } from "../core/queries.js";
import { canWrite } from "../core/session.js";
import { excerpt, figure } from "../core/format.js";
import { badge, bar, button, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { bookSlots, strengthChart } from "./charts.js";
import { collapsible } from "./collapsible.js";
import { addNote } from "./note-editor.js";
import { noteRow } from "./note-row.js";

export function lessonsSection(agent) {
  const opened = new Set();
  const list = collapsible(10, "lesson");
  let hoveredId = null;

  function book(lessons, capacity) {
    const weakest = lessons.at(-1);
    const freeSlots = capacity - lessons.length;
    const point = (lesson) => () => (hoveredId = lesson.id);
    const row = (lesson, isNew) =>
      noteRow(lesson, opened, {
        badges: [isNew && badge("New", "accent"), !freeSlots && lesson === weakest && badge("Goes next", "warn")],
        aside: h(
          "div.strength",
          h("span", h("span.muted", "Strength "), figure(lesson.strength)),
          bar(lesson.strength / lessons[0].strength),
        ),
        props: { onpointerenter: point(lesson), onpointerleave: () => (hoveredId = null), onclick: point(lesson) },
      });
    return [weakest ? overview(lessons, capacity, hoveredId) : noLessons(), list(lessons, row)];
  }

  return ({ lessonCount, lessonCapacity }) => {
    const queryState = read("lessons", LESSONS, { agent }, ["NOTES"]);
    return section(
      {
        id: "lessons",
        title: "Lesson book",
        summary: `${queryState.data?.lessons.length ?? lessonCount} of ${lessonCapacity}`,
        tools:
          canWrite() &&
          button([icon("plus"), "Add lesson"], () => addNote(agent, "LESSON", "lesson"), { class: "quiet" }),
      },
      loaded(queryState, ({ lessons }) => book(lessons, lessonCapacity)),
    );
  };
}

function overview(lessons, capacity, hoveredId) {
  const freeSlots = capacity - lessons.length;
  const evictionLabel = freeSlots ? "Goes first once it is full" : "Goes next, when a lesson is added";
  return h(
    "div.book",
    h(
      "div",
      h("p.caption", freeSlots ? `Room for ${freeSlots} more` : "The book is full"),
      bookSlots(lessons, capacity, hoveredId),
      h("p.next", h("b", evictionLabel), h("bdi", excerpt(lessons.at(-1).text, 110))),
    ),
    strengthChart(lessons, hoveredId),
  );
}

const noLessons = () =>
  empty(h("strong", "No lessons yet"), "Each reflection adds one to four. They appear here as they are learned.");

// The lesson book, strongest first.

import { h } from "../core/dom.js";
import { LESSONS } from "../core/operations.js";
import { read } from "../core/readings.js";
import { canWrite } from "../core/session.js";
import { excerpt, figure } from "../core/words.js";
import { badge, bar, button, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { shelf, strengthChart } from "./charts.js";
import { fold } from "./fold.js";
import { addNote } from "./note-editor.js";
import { noteRow } from "./note-row.js";

export function lessonsSection(agent) {
  const opened = new Set();
  const list = fold(10, "lesson");
  let pointedAt = null;

  function book(lessons, capacity) {
    const weakest = lessons.at(-1);
    const room = capacity - lessons.length;
    const point = (lesson) => () => (pointedAt = lesson.id);
    const row = (lesson, isNew) =>
      noteRow(lesson, opened, {
        marks: [isNew && badge("New", "accent"), !room && lesson === weakest && badge("Goes next", "warn")],
        aside: h(
          "div.strength",
          h("span", h("span.muted", "Strength "), figure(lesson.strength)),
          bar(lesson.strength / lessons[0].strength),
        ),
        props: { onpointerenter: point(lesson), onpointerleave: () => (pointedAt = null), onclick: point(lesson) },
      });
    return [weakest ? overview(lessons, capacity, pointedAt) : noLessons(), list(lessons, row)];
  }

  return ({ lessonCount, lessonCapacity }) => {
    const reading = read("lessons", LESSONS, { agent }, ["NOTES"]);
    return section(
      {
        id: "lessons",
        title: "Lesson book",
        summary: `${reading.data?.lessons.length ?? lessonCount} of ${lessonCapacity}`,
        tools:
          canWrite() &&
          button([icon("plus"), "Add lesson"], () => addNote(agent, "LESSON", "lesson"), { class: "quiet" }),
      },
      loaded(reading, ({ lessons }) => book(lessons, lessonCapacity)),
    );
  };
}

function overview(lessons, capacity, pointedAt) {
  const room = capacity - lessons.length;
  const fate = room ? "Goes first once it is full" : "Goes next, when a lesson is added";
  return h(
    "div.book",
    h(
      "div",
      h("p.caption", room ? `Room for ${room} more` : "The book is full"),
      shelf(lessons, capacity, pointedAt),
      h("p.next", h("b", fate), h("bdi", excerpt(lessons.at(-1).text, 110))),
    ),
    strengthChart(lessons, pointedAt),
  );
}

const noLessons = () =>
  empty(h("strong", "No lessons yet"), "Each reflection adds one to four. They appear here as they are learned.");

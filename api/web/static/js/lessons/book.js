// The lesson book, strongest first.

import { h } from "../core/dom.js";
import { LESSONS } from "../core/operations.js";
import { read } from "../core/queries.js";
import { ALL_SCOPES, hasScopes, listed, listsShared, namedScope, pickedScope, scopeArguments } from "../core/scope.js";
import { canWrite, isBound } from "../core/session.js";
import { excerpt, figure } from "../core/format.js";
import { collapsible } from "../memory/collapsible.js";
import { addNote } from "../memory/note-editor.js";
import { noteRow } from "../memory/note-row.js";
import { badge, bar, button, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { steadyOrder } from "../ui/steady-order.js";
import { bookSlots, strengthChart } from "./charts.js";

export function lessonsSection(agent) {
  const opened = new Set();
  const list = collapsible(10, "lesson");
  const steady = steadyOrder();
  let hoveredId = null;

  /** Only the whole book shows how full it is and what goes next, so `capacity` is null for a part of it. */
  function book(lessons, nextLessonToLeave, capacity) {
    const leaving = lessons.find(({ id }) => id === nextLessonToLeave?.id) ?? lessons.at(-1);
    const isFull = lessons.length === capacity;
    const point = (lesson) => () => (hoveredId = lesson.id);
    const row = (lesson, isNew) =>
      noteRow(lesson, opened, {
        badges: [isNew && badge("New", "accent"), isFull && lesson === leaving && badge("Goes next", "warn")],
        aside: h(
          "div.strength",
          h("span", h("span.muted", "Strength "), figure(lesson.strength)),
          bar(lesson.strength / lessons[0].strength),
        ),
        props: { onpointerenter: point(lesson), onpointerleave: () => (hoveredId = null), onclick: point(lesson) },
      });
    const rows = list(steady(lessons, opened), row);
    return lessons.length ? [capacity && overview(lessons, capacity, leaving, hoveredId), rows] : noLessons();
  }

  return (summary) => {
    const queryState = read("lessons", LESSONS, { agent, ...scopeArguments() }, ["NOTES"]);
    const isWhole = pickedScope() === ALL_SCOPES || !(namedScope() || hasScopes(summary));
    const capacity = isWhole ? summary.lessonCapacity : null;
    const size = queryState.data && listed(queryState.data.lessons).length;
    if (!size && !listsShared()) return null;
    return section(
      {
        id: "lessons",
        title: "Lesson book",
        summary: isWhole ? `${size ?? summary.lessonCount} of ${capacity}` : size,
        tools:
          canWrite() &&
          !isBound() &&
          button([icon("plus"), "Add lesson"], () => addNote(agent, "LESSON", "lesson"), { class: "quiet" }),
      },
      loaded(queryState, (data) => book(data.lessons, data.agent.nextLessonToLeave, capacity)),
    );
  };
}

function overview(lessons, capacity, leaving, hoveredId) {
  const emphasis = (lesson) => (lesson.id === hoveredId ? "pointed" : lesson === leaving ? "weakest" : null);
  const freeSlots = capacity - lessons.length;
  const evictionLabel = freeSlots ? "Goes first once it is full" : "Goes next, when a lesson is added";
  return h(
    "div.book",
    h(
      "div",
      h("p.caption", freeSlots ? `Room for ${freeSlots} more` : "The book is full"),
      bookSlots(lessons, capacity, emphasis),
      h("p.next", h("b", evictionLabel), h("bdi", excerpt(leaving.text, 110))),
    ),
    strengthChart(lessons, emphasis),
  );
}

const noLessons = () =>
  empty(h("strong", "No lessons yet"), "Each reflection adds one to four. They appear here as they are learned.");

// The lesson book, strongest first.

import { h } from "../core/dom.js";
import { LESSONS } from "../core/operations.js";
import { read } from "../core/queries.js";
import { listed, namedScope, scopeArguments } from "../core/scope.js";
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
  const list = collapsible(10, "lesson", opened);
  const steady = steadyOrder();
  let hoveredId = null;

  /** `own` are those of `lessons` that fill the book which is looked at: the picked scope's, or else the agent's. */
  function book(lessons, own, nextLessonToLeave, capacity) {
    const leaving = own.find(({ id }) => id === nextLessonToLeave?.id) ?? own.at(-1);
    const [strongest] = listed(lessons);
    const isFull = own.length === capacity;
    const point = (lesson) => () => (hoveredId = lesson.id);
    const row = (lesson, isNew) =>
      noteRow(lesson, opened, {
        badges: [isNew && badge("New", "accent"), isFull && lesson === leaving && badge("Goes next", "warn")],
        aside: h(
          "div.strength",
          h("span", h("span.muted", "Strength "), figure(lesson.strength)),
          bar(lesson.strength / strongest.strength),
        ),
        props: { onpointerenter: point(lesson), onpointerleave: () => (hoveredId = null), onclick: point(lesson) },
      });
    const rows = list(lessons, row, (shown) => steady(shown, opened));
    if (!listed(lessons).length) return noLessons();
    return [own.length > 0 && overview(own, capacity, leaving, hoveredId), rows];
  }

  return ({ lessonCapacity }) => {
    const queryState = read("lessons", LESSONS, { agent, ...scopeArguments() }, ["NOTES", "SETTINGS"]);
    const lessons = queryState.data?.lessons ?? [];
    const own = lessons.filter(({ scope }) => scope === namedScope());
    const others = listed(lessons).length - own.length;
    const beside = others > 0 && ` · ${others} more ${namedScope() ? "from the agent's book" : "in users' own books"}`;
    return section(
      {
        id: "lessons",
        title: "Lesson book",
        summary: queryState.data && [`${own.length} of ${lessonCapacity}`, beside],
        tools:
          canWrite() &&
          !isBound() &&
          button([icon("plus"), "Add lesson"], () => addNote(agent, "LESSON", "lesson"), { class: "quiet" }),
      },
      loaded(queryState, (data) => book(lessons, own, data.agent.nextLessonToLeave, lessonCapacity)),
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
  namedScope()
    ? empty(h("strong", "No lessons in this scope"), "It has a book of its own, which its own reflections fill.")
    : empty(h("strong", "No lessons yet"), "Each reflection adds one to four. They appear here as they are learned.");

// Lessons for a person to look over: those that wait to be shared, and those that outlasted a forgotten user.

import { h } from "../core/dom.js";
import { STUDIED, WAITING } from "../core/operations.js";
import { read } from "../core/queries.js";
import { memoryLink, namedScope, reviewLink } from "../core/scope.js";
import { canWrite } from "../core/session.js";
import { count, number } from "../core/format.js";
import { experienceList, experiencePages } from "../memory/experience.js";
import { setStatus } from "../memory/note-actions.js";
import { ORIGINS } from "../memory/note-details.js";
import { noteRow } from "../memory/note-row.js";
import { notesById } from "../memory/notes-by-id.js";
import { replaced, rewordAndShare, setShared } from "../memory/sharing.js";
import { audience } from "../scopes/label.js";
import { button, section, when } from "../ui/controls.js";
import { empty, loaded } from "../ui/states.js";

const back = () => h("a.button.quiet", { href: memoryLink() }, "All notes");

export const waitingNotice = ({ waitingLessons: { length } }) =>
  length > 0 &&
  !namedScope() &&
  h(
    "p.line.shared-switch",
    h(
      "span",
      `${count(length, "lesson")} ${length === 1 ? "waits" : "wait"} to be shared with the scopes. `,
      h("a", { href: reviewLink("waiting") }, `Review ${length === 1 ? "it" : "them"}`),
    ),
  );

/** Returns the function that draws what the address's `review` names. */
export function reviewSection(agent) {
  const waiting = waitingSection(agent);
  let named = null;
  return (review) => {
    if (review === "waiting") return waiting();
    if (named?.review !== review) named = { review, draw: namedSection(review.split(".")) };
    return named.draw();
  };
}

function waitingSection(agent) {
  const studied = experiencePages();

  const grounds = ({ id, evidence, reflection }) =>
    evidence.length
      ? experienceList(evidence)
      : [
          h("p.muted", "It cites nothing, so it may come from anything that its reflection studied."),
          reflection &&
            studied(`studied for ${id}`, "What it studied", STUDIED, reflection, (data) => data.reflection?.experience),
        ];

  const row = (lesson) =>
    h(
      "li.waiting",
      { key: lesson.id },
      h(
        "div.stack",
        h("p.text", { dir: "auto" }, lesson.text),
        h("p.facts", audience(lesson), h("span", ORIGINS[lesson.origin]), when(lesson.createdAt)),
        replaced(lesson.replaces),
        canWrite() &&
          h(
            "div.line",
            button("Share", setShared(lesson, true)),
            button("Reword and share…", () => rewordAndShare(lesson)),
            button("Archive", setStatus(lesson, "ARCHIVED")),
          ),
      ),
      h("div", h("h3.caption", "Evidence"), grounds(lesson)),
    );

  return () => {
    const queryState = read("waiting", WAITING, { agent }, ["NOTES", "EXPERIENCE", "SETTINGS"]);
    const lessons = queryState.data?.agent.waitingLessons;
    return section(
      { id: "review", title: "Waiting to be shared", summary: lessons && number(lessons.length), tools: back() },
      h("p.notice", "The agent's reflections study every user, so no scope reads their lessons until you share them."),
      loaded(queryState, () =>
        lessons.length
          ? h("ol", lessons.map(row))
          : empty(h("strong", "No lesson is waiting"), "Those of the agent's next reflection will appear here."),
      ),
    );
  };
}

function namedSection(ids) {
  const opened = new Set();
  const rows = (notes) => notes.map((note) => noteRow(note, opened));
  const list = notesById(ids, (notes) => h("ol.rows", rows(notes)));
  return () =>
    section(
      { id: "review", title: "Lessons to review", summary: number(ids.length), tools: back() },
      h(
        "p.notice.warn",
        "These lessons stayed, and may speak of the user who was forgotten. Erase any that do: an edit keeps the earlier ",
        "wording in the history. Only this page's address lists them, so keep it until you are done.",
      ),
      list(),
    );
}

// One note in a list: its text, its facts, what can be done with it, and its details.

import { h } from "../core/dom.js";
import { canWrite, isOperator } from "../core/session.js";
import { day, isPast } from "../core/time.js";
import { excerpt, title } from "../core/format.js";
import { badge, iconButton, when } from "../ui/controls.js";
import { eraseNote, setStatus } from "./note-actions.js";
import { noteDetails, ORIGINS } from "./note-details.js";
import { editNote } from "./note-editor.js";

const LINKS_SHOWN = 3;
const TONES = { KEPT: "good", BROKEN: "bad" };
const ARCHIVED = { REQUESTED: "Archived", BOOK_FULL: "Archived to make room", SUPERSEDED: "Superseded" };

export const isOverdue = (note) => note.status === "OPEN" && Boolean(note.overdueAt) && isPast(note.overdueAt);

/** `opened` holds the ids of expanded notes. `badges` replace the kind, and `aside` goes beside the text. */
export function noteRow(note, opened, { text = note.text, badges, aside, props } = {}) {
  const open = opened.has(note.id);
  return h(
    "li.note",
    {
      key: note.id,
      class: [open && "open", note.status === "ARCHIVED" && "archived"].filter(Boolean).join(" "),
      ...props,
    },
    h(
      "div.note-body",
      h("p.text", { dir: "auto" }, text),
      links(note),
      h(
        "div.note-foot",
        h("p.facts", badges ?? h("span.kind", { class: note.kind.toLowerCase() }, title(note.kind)), facts(note)),
        canWrite() && h("div.actions", actions(note)),
      ),
    ),
    aside,
    iconButton("chevron", "Details", () => opened.delete(note.id) || opened.add(note.id), { "aria-expanded": open }),
    open && noteDetails(note.id),
  );
}

function facts(note) {
  const { status, importance, dueAt, dueDate, helpful, harmful } = note;
  return [
    status !== "OPEN" && badge(ARCHIVED[note.archiveReason] ?? title(status), TONES[status]),
    isOverdue(note) && badge("Overdue", "bad"),
    h(
      "span.importance",
      { role: "img", "aria-label": `Importance ${importance} of 5`, title: `Importance ${importance} of 5` },
      [1, 2, 3, 4, 5].map((level) => h("i", { class: level <= importance && "on" })),
    ),
    dueAt && status === "OPEN"
      ? h("span", "Due ", dueDate ? h("time", { datetime: dueDate }, day(dueDate)) : when(dueAt))
      : h("span", note.kind === "PROMISE" && "Made ", when(note.createdAt)),
    note.kind === "LESSON" && h("span", ORIGINS[note.origin]),
    helpful > 0 && h("span.good", `Helped ${helpful}×`),
    harmful > 0 && h("span.bad", `Misled ${harmful}×`),
    note.tags.map((tag) => h("span.tag", tag)),
  ];
}

function links({ supersededBy, supersedes = [] }) {
  const link = (label, note) => h("p.link-line", h("b", label), " ", h("bdi", excerpt(note.text)));
  return [
    supersededBy && link("Superseded by", supersededBy),
    supersedes.slice(0, LINKS_SHOWN).map((older) => link("Supersedes", older)),
    supersedes.length > LINKS_SHOWN && h("p.link-line", `and ${supersedes.length - LINKS_SHOWN} more, under Details`),
  ];
}

const actions = (note) => [
  iconButton("edit", "Edit", () => editNote(note)),
  note.status === "ARCHIVED"
    ? iconButton("restore", "Restore", setStatus(note, "OPEN"))
    : iconButton("archive", "Archive", setStatus(note, "ARCHIVED")),
  isOperator() && iconButton("erase", "Erase", () => eraseNote(note)),
];

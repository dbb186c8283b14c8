// One note in a list: its text, its facts, what can be done with it, and its details.

import { h } from "../core/dom.js";
import { noteLink, tagLink } from "../core/scope.js";
import { canChange, canErase } from "../core/session.js";
import { browserZone, day, full, isPast, lastDay } from "../core/time.js";
import { excerpt, title } from "../core/format.js";
import { briefRecord, discreditedBadge } from "../lessons/track-record.js";
import { audience, scopeLabel } from "../scopes/label.js";
import { badge, iconButton, when } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { eraseNote, restore, setStatus } from "./note-actions.js";
import { noteDetails, ORIGINS } from "./note-details.js";
import { editNote } from "./note-editor.js";

const LINKS_SHOWN = 3;
const TONES = { KEPT: "good", BROKEN: "bad" };
const ARCHIVED = {
  REQUESTED: "Archived",
  BOOK_FULL: "Archived to make room",
  SUPERSEDED: "Superseded",
  EXPIRED: "Expired",
  WITHDRAWN: "Withdrawn",
};

export const isOverdue = (note) => note.status === "OPEN" && Boolean(note.overdueAt) && isPast(note.overdueAt);

export const kindLabel = ({ kind }) => h("span.kind", { class: kind.toLowerCase() }, title(kind));

export const statusBadge = ({ status, archiveReason }) =>
  status !== "OPEN" && badge(ARCHIVED[archiveReason] ?? title(status), TONES[status]);

/** `opened` holds the ids of expanded notes. `badges` replace the kind; `aside` and `below` go by the text. */
export function noteRow(note, opened, { text = note.text, badges, aside, below, props } = {}) {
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
      below,
      h(
        "div.note-foot",
        h("p.facts", badges ?? kindLabel(note), facts(note)),
        canChange(note) && h("div.actions", actions(note)),
      ),
    ),
    aside,
    iconButton("chevron", "Details", () => opened.delete(note.id) || opened.add(note.id), { "aria-expanded": open }),
    open && noteDetails(note.id),
  );
}

function facts(note) {
  const { status, importance, dueAt, dueDate, expiresAt, timeZone, helpful, harmful } = note;
  return [
    statusBadge(note),
    discreditedBadge(note),
    note.pinned && status !== "ARCHIVED" && h("span.scope", icon("pin"), "Pinned"),
    isOverdue(note) && badge("Overdue", "bad"),
    h(
      "span.importance",
      { role: "img", "aria-label": `Importance ${importance} of 5`, title: `Importance ${importance} of 5` },
      [1, 2, 3, 4, 5].map((level) => h("i", { class: level <= importance && "on" })),
    ),
    dueAt && status === "OPEN"
      ? h("span", "Due ", dueDate ? dayIn(timeZone, dueDate) : when(dueAt))
      : h("span", note.kind === "PROMISE" && "Made ", when(note.createdAt)),
    expiresAt && h("span", { title: full(expiresAt) }, "Until ", dayIn(timeZone, lastDay(expiresAt, timeZone))),
    note.kind === "LESSON" && h("span", briefRecord(note) || ORIGINS[note.origin]),
    helpful > 0 && h("span.good", `Helped ${helpful}×`),
    harmful > 0 && h("span.bad", `Misled ${harmful}×`),
    (note.scope && scopeLabel(note)) || audience(note),
    note.extracted && h("span", "From a conversation"),
    note.tags.map((tag) => h("a.plain.tag", { href: tagLink(tag), title: "Show the notes with this tag" }, tag)),
  ];
}

/** A day's time zone is named where it is not the reader's. */
const dayIn = (zone, date) => [h("time", { datetime: date }, day(date)), zone !== browserZone && ` (${zone})`];

function links({ supersededBy, supersedes = [] }) {
  const link = (label, note) =>
    h("p.link-line", h("b", label), " ", h("a.plain", { href: noteLink(note) }, h("bdi", excerpt(note.text))));
  return [
    supersededBy && link("Superseded by", supersededBy),
    supersedes.slice(0, LINKS_SHOWN).map((older) => link("Supersedes", older)),
    supersedes.length > LINKS_SHOWN && h("p.link-line", `and ${supersedes.length - LINKS_SHOWN} more, under Details`),
  ];
}

const actions = (note) => [
  iconButton("edit", "Edit", () => editNote(note)),
  note.status === "ARCHIVED"
    ? iconButton("restore", "Restore", restore(note))
    : iconButton("archive", "Archive", setStatus(note, "ARCHIVED")),
  canErase() && iconButton("erase", "Erase", () => eraseNote(note)),
];

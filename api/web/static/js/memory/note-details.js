// The details of one note, fetched when they are opened.

import { h } from "../core/dom.js";
import { NOTE_IN_FULL } from "../core/operations.js";
import { read } from "../core/queries.js";
import { noteLink } from "../core/scope.js";
import { canChange } from "../core/session.js";
import { day, full } from "../core/time.js";
import { figure } from "../core/format.js";
import { quotedMessages } from "../conversations/message.js";
import { discreditedNotice, fullRecord } from "../lessons/track-record.js";
import { button } from "../ui/controls.js";
import { loaded } from "../ui/states.js";
import { experienceList } from "./experience.js";
import { history, VERSIONS_PER_PAGE } from "./history.js";
import { lifetimeButtons } from "./lifetime.js";
import { rate, reinforce } from "./note-actions.js";
import { supersedeNote } from "./note-editor.js";
import { sharingButton } from "./sharing.js";

export const ORIGINS = {
  AGENT: "Saved by the agent",
  OPERATOR: "Saved by an operator",
  IMPORT: "Imported",
  REFLECTION: "From a reflection",
  CLOSING_REFLECTION: "From a reflection's closing text",
  STANDING_SENTENCE: "From a message that has since been deleted",
};

const AREAS = ["NOTES", "EXPERIENCE", "MESSAGES", "REFLECTIONS"];

export const readNote = (id) => read(`note ${id}`, NOTE_IN_FULL, { id, versions: VERSIONS_PER_PAGE }, AREAS);

export function noteDetails(id) {
  return h(
    "div.details",
    loaded(
      readNote(id),
      ({ note }) => note && [discreditedNotice(note), entries(note), canChange(note) && actions(note)],
    ),
  );
}

function entries(note) {
  const { reflection, evidence, metadata, supersedes, supersededBy, replaces, sources, settledBy } = note;
  const isLesson = note.kind === "LESSON";
  const origin = note.extracted ? "Drawn from a conversation" : ORIGINS[note.origin];
  const entry = (label, ...content) => h("div", { key: label }, h("dt", label), h("dd", content));
  const quoted = (other) => h("p.text", { dir: "auto" }, h("a", { href: noteLink(other) }, other.text));
  return h(
    "dl.entries",
    entry("Origin", origin, `, ${full(note.createdAt)}`, reflection?.model && `, by ${reflection.model}`),
    sources.length > 0 && entry("Drawn from", quotedMessages(sources)),
    settledBy && entry("Settled in", quotedMessages([settledBy])),
    isLesson && entry("Evidence", evidence.length ? experienceList(evidence) : "None was cited."),
    note.trackRecord && entry("Track record", fullRecord(note)),
    isLesson && entry("Ratings", `${note.helpful} helpful, ${note.harmful} harmful`),
    entry("Strength", `${figure(note.strength)}, fading since ${full(note.reinforcedAt)}`),
    note.dueAt && entry("Due", note.dueDate ? day(note.dueDate) : full(note.dueAt)),
    note.expiresAt && entry("Ends", full(note.expiresAt)),
    supersededBy && entry("Superseded by", quoted(supersededBy)),
    supersedes.length > 0 && entry("Supersedes", supersedes.map(quoted)),
    replaces.length > 0 && entry("Once shared, replaces", replaces.map(quoted)),
    metadata !== null && entry("Metadata", h("pre", JSON.stringify(metadata, null, 2))),
    entry("Last changed", `${full(note.updatedAt)} (version ${note.version})`),
    note.history.length > 1 && entry("History", history(note.id, note.history)),
    entry("Id", h("a", { href: noteLink(note), title: "A link to this note" }, note.id)),
  );
}

const actions = (note) =>
  note.status !== "ARCHIVED" &&
  h(
    "div.line",
    note.kind === "LESSON"
      ? [button("It helped", rate(note, true)), button("It misled", rate(note, false))]
      : button("Still true", reinforce(note)),
    button("Supersede…", () => supersedeNote(note)),
    lifetimeButtons(note),
    sharingButton(note),
  );

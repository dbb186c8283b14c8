// The details of one note, fetched when they are opened.

import { h } from "../core/dom.js";
import { NOTE_IN_FULL } from "../core/operations.js";
import { read } from "../core/queries.js";
import { canWrite } from "../core/session.js";
import { day, full } from "../core/time.js";
import { figure, title } from "../core/format.js";
import { button } from "../ui/controls.js";
import { loaded } from "../ui/states.js";
import { experienceList } from "./experience.js";
import { rate, reinforce } from "./note-actions.js";
import { supersedeNote } from "./note-editor.js";

export const ORIGINS = {
  AGENT: "Saved by the agent",
  OPERATOR: "Saved by an operator",
  IMPORT: "Imported",
  REFLECTION: "From a reflection",
  CLOSING_REFLECTION: "From a reflection's closing text",
};

export function noteDetails(id) {
  const queryState = read(`note ${id}`, NOTE_IN_FULL, { id }, ["NOTES", "EXPERIENCE", "REFLECTIONS"]);
  return h(
    "div.details",
    loaded(queryState, ({ note }) => note && [entries(note), canWrite() && actions(note)]),
  );
}

function entries(note) {
  const { reflection, evidence, metadata, supersedes, supersededBy, history } = note;
  const isLesson = note.kind === "LESSON";
  const entry = (label, ...content) => h("div", { key: label }, h("dt", label), h("dd", content));
  const quoted = (other) => h("p.text", { dir: "auto" }, other.text);
  return h(
    "dl.entries",
    entry("Origin", ORIGINS[note.origin], `, ${full(note.createdAt)}`, reflection?.model && `, by ${reflection.model}`),
    isLesson && entry("Evidence", evidence.length ? experienceList(evidence) : "None was cited."),
    isLesson && entry("Ratings", `${note.helpful} helpful, ${note.harmful} harmful`),
    entry("Strength", `${figure(note.strength)}, fading since ${full(note.reinforcedAt)}`),
    note.dueAt && entry("Due", note.dueDate ? day(note.dueDate) : full(note.dueAt)),
    supersededBy && entry("Superseded by", quoted(supersededBy)),
    supersedes.length > 0 && entry("Supersedes", supersedes.map(quoted)),
    metadata !== null && entry("Metadata", h("pre", JSON.stringify(metadata, null, 2))),
    entry("Last changed", `${full(note.updatedAt)} (version ${note.version})`),
    history.length > 1 && entry("Earlier versions", history.slice(0, -1).reverse().map(earlierVersion)),
    entry("Id", note.id),
  );
}

const earlierVersion = ({ version, text, status, importance, since }) =>
  h(
    "div",
    { key: version },
    h("p.muted", `From ${full(since)}: ${title(status)}, importance ${importance}`),
    h("p.text", { dir: "auto" }, text),
  );

const actions = (note) =>
  note.status !== "ARCHIVED" &&
  h(
    "div.line",
    note.kind === "LESSON"
      ? [button("It helped", rate(note, true)), button("It misled", rate(note, false))]
      : button("Still true", reinforce(note)),
    button("Supersede…", () => supersedeNote(note)),
  );

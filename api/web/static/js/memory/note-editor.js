// The dialog that adds, supersedes or edits a note.

import { h } from "../core/dom.js";
import { NOTE_IN_FULL, SAVE_NOTE } from "../core/operations.js";
import { writeOnce } from "../core/queries.js";
import { hasScopes, namedScope } from "../core/scope.js";
import { sessionRequest } from "../core/session.js";
import { day, full } from "../core/time.js";
import { title } from "../core/format.js";
import { destination } from "../scopes/label.js";
import { choices } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { changeNote, isStale, report } from "./note-actions.js";
import { changesTo, formValues, noteFields, readTags, writeTags } from "./note-form.js";

const ARRIVED =
  "Your earlier save did arrive, without your latest changes. Cancel and edit that note, or save again to add another.";
const REPLACED = "Another note has superseded this one meanwhile. Cancel, and change that note instead.";
const REINFORCED = "The agent already had this note, so it was reinforced.";
const CORRECTED = "It says the same as the old note, so that was corrected in place and nothing was archived.";
const SUPERSEDING =
  "The old note is archived, and linked to this one. If only case, spacing or importance differs, it is edited instead.";
const AUDIENCES = { shared: "Shared: every scope reads it", private: "Private: for calls without a scope" };
const MAX_EVIDENCE = 100;

/** Returns a function that stores a note with all that `start` has, apart from `changes`. */
function saver(agent) {
  const action = Symbol();
  return async (start, changes) => {
    const { id, version, scope, kind, status, text, importance, tags, metadata, key, dueAt, dueDate, expiresAt } =
      start;
    const kept = {
      kind,
      status,
      text,
      importance,
      tags,
      metadata,
      key,
      expiresAt,
      dueAt: dueDate ?? dueAt,
      ...changes,
    };
    const note = id ? { ...kept, supersedes: [id], ifVersion: version, evidence: evidenceFor(kept, start) } : kept;
    const { noteSave: saved } = await writeOnce(action, SAVE_NOTE, { agent, scope, note }, ARRIVED);
    const isRepeat = saved.outcome === "REINFORCED";
    const others = saved.archived.filter((other) => other.id !== id);
    report(saved.note.id === id ? CORRECTED : isRepeat ? REINFORCED : "Saved.", others);
  };
}

/** Only a reflection may give a scope's lesson the evidence of another scope. */
const evidenceFor = ({ kind }, { scope, evidence }) =>
  evidence
    .filter((experience) => kind === "LESSON" && (!scope || experience.scope === scope))
    .map((experience) => experience.id)
    .slice(-MAX_EVIDENCE);

export function addNote(agent, kind, noun) {
  const blank = { scope: namedScope(), kind, status: "OPEN", text: "", importance: 3, tags: [] };
  const save = saver(agent);
  formDialog({
    title: `Add a ${noun}`,
    action: "Save",
    fields: () => [
      blank.scope && destination(blank),
      noteFields(blank, ["kind"]),
      !blank.scope && hasScopes() && field("Who sees it", "select", { name: "audience" }, choices(AUDIENCES, "shared")),
    ],
    submit: ({ audience, ...entered }) =>
      save(blank, { ...changesTo(blank, entered), ...(audience && { shared: audience === "shared" }) }),
  });
}

/** `text` is a draft that may quote one user's tool call. */
export function addSharedLesson(agent, text) {
  const lesson = { scope: null, kind: "LESSON", status: "OPEN", importance: 3, tags: [] };
  const save = saver(agent);
  const hint = "Every scope will read this, so leave out whatever tells of one user. Keep the name of the action.";
  formDialog({
    title: "Share as a lesson",
    action: "Share",
    fields: () => field("Text", "textarea", { name: "text", rows: 5, required: true, dir: "auto", hint }, text),
    submit: (entered) => save(lesson, { text: entered.text, shared: true }),
  });
}

export function supersedeNote(note) {
  const save = saver(note.agent.name);
  revise(note, {
    title: "Supersede with a newer note",
    preface: [h("p.hint", SUPERSEDING), destination(note)],
    selects: ["kind", "status"],
    save(seen, changes) {
      if (seen.archiveReason === "SUPERSEDED") throw new Error(REPLACED);
      if (isEmpty(changes)) throw new Error("The new note is the same as the old one. Change something first.");
      return save(seen, changes);
    },
  });
}

export const editNote = (note) =>
  revise(note, {
    title: `Edit ${note.kind.toLowerCase()}`,
    selects: ["status"],
    save: async (seen, changes) => report("Saved.", (await changeNote(seen, changes)).archived, { restored: true }),
  });

/** `save` gets the version whose content has been seen and the fields that were changed, and fails if that is stale. */
function revise(note, { title, preface, selects, save }) {
  let seen = note;
  let theirs = [];

  async function submit(entered, form) {
    try {
      await save(seen, changesTo(seen, entered));
      return true;
    } catch (error) {
      if (!isStale(error)) throw error;
    }
    const { note: latest } = await sessionRequest(NOTE_IN_FULL, { id: note.id });
    if (!latest) return submit(entered, form);
    const merged = merge(seen, latest, entered);
    const differences = Object.entries(FACTS).filter(([, show]) => show(latest) !== show(seen));
    seen = latest;
    // A rating changes only the version, and a save whose answer was lost has left nothing to do.
    if (!differences.length || isEmpty(changesTo(latest, entered))) return submit(merged, form);
    theirs = differences.map(([label, show]) => [label, show(latest)]);
    for (const [name, value] of Object.entries(merged)) form.elements[name].value = value;
    return false;
  }

  formDialog({
    title,
    action: "Save",
    fields: () => [preface, noteFields(seen, selects), theirs.length > 0 && conflict(seen.version, theirs)],
    submit,
  });
}

const isEmpty = (changes) => Object.keys(changes).length === 0;

/** The form's values with its edits applied to `latest`. Tags are added and removed one by one. */
function merge(seen, latest, entered) {
  const [before, after] = [seen, latest].map(formValues);
  const changes = changesTo(seen, entered);
  const isEdited = (name) => (name.startsWith("due") ? "dueAt" in changes : entered[name] !== before[name]);
  const values = Object.keys(entered).map((name) => [name, isEdited(name) ? entered[name] : after[name]]);
  const typed = readTags(entered.tags);
  const kept = latest.tags.filter((tag) => typed.includes(tag) || !seen.tags.includes(tag));
  const added = typed.filter((tag) => !seen.tags.includes(tag) && !kept.includes(tag));
  return { ...Object.fromEntries(values), tags: writeTags([...kept, ...added]) };
}

const FACTS = {
  Text: (note) => note.text,
  Status: (note) => title(note.status),
  Importance: (note) => String(note.importance),
  Due: ({ dueAt, dueDate }) => (dueDate && day(dueDate)) ?? (dueAt && full(dueAt)) ?? "No date",
  Tags: (note) => writeTags(note.tags) || "None",
  "Superseded by": (note) => note.supersededBy?.text ?? "Nothing",
};

const conflict = (version, theirs) =>
  h(
    "div.notice.warn.stack",
    { key: version, role: "alert", mounted: (notice) => notice.scrollIntoView({ block: "center" }) },
    h("strong", "This note was changed while you were editing, so your edit is not saved yet. It now has:"),
    theirs.map(([label, value]) => h("p.text", h("b", `${label}: `), h("bdi", value))),
    h(
      "p",
      "The form holds your changes on top of these. Save again to apply them, or cancel to keep the note as it is.",
    ),
  );

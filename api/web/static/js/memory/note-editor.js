// The dialog that adds, supersedes or edits a note.

import { h } from "../core/dom.js";
import { NOTE_IN_FULL, SAVE_NOTE, UPDATE_NOTE } from "../core/operations.js";
import { write } from "../core/queries.js";
import { namedScope } from "../core/scope.js";
import { canChange, sessionRequest } from "../core/session.js";
import { forInput } from "../core/time.js";
import { excerpt, title } from "../core/format.js";
import { destination } from "../scopes/label.js";
import { choices } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { toast } from "../ui/toast.js";
import { KIND_LABELS, STATUS_LABELS } from "./filters.js";
import { isStale } from "./note-actions.js";

const IMPORTANCES = { 1: "1, trivial", 2: "2", 3: "3, ordinary", 4: "4", 5: "5, vital" };

// How each value of the form becomes a value of the API.
const PARSERS = {
  kind: String,
  status: String,
  text: String,
  importance: Number,
  dueAt: (value) => (value ? new Date(value).toISOString() : null),
  dueDate: String,
  tags: (value) =>
    value
      .split(",")
      .map((tag) => tag.trim())
      .filter(Boolean),
};

/** The API takes a time or a date as `dueAt`. If both are filled in, the one that was changed counts. */
function parsed(entries, entered, before) {
  const { dueDate, ...note } = Object.fromEntries(entries.map(([name, value]) => [name, PARSERS[name](value)]));
  if (dueDate === undefined && !("dueAt" in note)) return note;
  const timeIsNew = entered.dueAt && entered.dueAt !== before.dueAt;
  return { ...note, dueAt: entered.dueDate && !timeIsNew ? entered.dueDate : PARSERS.dueAt(entered.dueAt) };
}

const formValues = ({ kind, status, text = "", importance = 3, dueAt, dueDate, tags = [] }) => ({
  kind,
  status,
  text: text.replace(/\r\n?/g, "\n"),
  importance: String(importance),
  dueAt: dueAt && !dueDate ? forInput(dueAt) : "",
  dueDate: dueDate ?? "",
  tags: tags.join(", "),
});

function fields(values, first) {
  return [
    field(
      "Text",
      "textarea",
      { name: "text", rows: 4, required: true, dir: "auto", hint: "One fact that stands alone is found best." },
      values.text,
    ),
    h(
      "div.fields",
      first,
      field("Importance", "select", { name: "importance" }, choices(IMPORTANCES, values.importance)),
    ),
    h(
      "div.fields",
      field("Due", "input", { name: "dueAt", type: "datetime-local", max: "9999-12-30T23:59", value: values.dueAt }),
      field("Or by the end of", "input", { name: "dueDate", type: "date", max: "9999-12-30", value: values.dueDate }),
    ),
    field("Tags", "input", { name: "tags", value: values.tags, hint: "Separated by commas." }),
  ];
}

function compose(heading, agent, start, supersedes) {
  const { scope } = start;
  const values = formValues(start);
  const kinds = Object.fromEntries(Object.entries(KIND_LABELS).filter(([kind]) => canChange({ scope, kind })));
  formDialog({
    title: heading,
    action: "Save",
    fields: () => [
      destination(scope),
      fields(values, field("Kind", "select", { name: "kind" }, choices(kinds, values.kind))),
    ],
    async submit(entered) {
      const note = { ...parsed(Object.entries(entered), entered, values), supersedes };
      const { outcome, archived } = (await write(SAVE_NOTE, { agent, scope, note })).noteSave;
      const evicted = archived.find((other) => other.archiveReason === "BOOK_FULL");
      if (outcome === "REINFORCED") toast("The agent already had this note, so it was reinforced.");
      else
        toast(
          evicted ? `Saved. To make room, the weakest lesson was archived: ${excerpt(evicted.text, 80)}` : "Saved.",
        );
    },
  });
}

export const addNote = (agent, kind, noun) => compose(`Add a ${noun}`, agent, { kind, scope: namedScope() }, []);

export const supersedeNote = (note) => compose("Supersede with a newer note", note.agent.name, note, [note.id]);

/** Only the fields that were changed are sent, and only for the version that has been seen. */
export function editNote(note) {
  const values = formValues(note);
  let latest = null;
  formDialog({
    title: `Edit ${note.kind.toLowerCase()}`,
    action: "Save",
    fields: () => [
      fields(values, field("Status", "select", { name: "status" }, choices(STATUS_LABELS, values.status))),
      latest && conflict(latest),
    ],
    async submit(entered) {
      const changed = Object.entries(entered).filter(([name, value]) => value !== values[name]);
      const changes = parsed(changed, entered, values);
      try {
        await write(UPDATE_NOTE, { id: note.id, version: (latest ?? note).version, changes });
      } catch (error) {
        if (!isStale(error)) throw error;
        latest = (await sessionRequest(NOTE_IN_FULL, { id: note.id })).note;
        return false;
      }
      toast("Saved.");
      return true;
    },
  });
}

const conflict = ({ text, status, importance, version }) =>
  h(
    "div.notice.warn.stack",
    { key: version, role: "alert" },
    h("strong", "This note was changed while you were editing, so your edit is not saved yet. It now reads:"),
    h("blockquote", { dir: "auto" }, text),
    h(
      "p",
      `${title(status)}, importance ${importance}. Save again to put your changes on top of it, or cancel to keep it.`,
    ),
  );

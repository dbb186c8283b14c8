// The fields of a note's form, and the conversion between their values and the API's.

import { h } from "../core/dom.js";
import { scopeZone, shownAgent } from "../core/scope.js";
import { canChange } from "../core/session.js";
import { browserZone, forInput } from "../core/time.js";
import { choices } from "../ui/controls.js";
import { field, FieldError } from "../ui/form.js";
import { KIND_LABELS, STATUS_LABELS } from "./filters.js";

const IMPORTANCES = { 1: "1, trivial", 2: "2", 3: "3, ordinary", 4: "4", 5: "5, vital" };

const PLAIN_TAG = /^[^\s",#](?:[^,\r\n]*[^\s,])?$/;
const TYPED_TAG = /\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})+")\s*(?=,|$)|[^,]+/gu;

/** A tag that commas alone would split or trim, or that starts with #, is written in quotation marks, as a JSON string. */
export const writeTags = (tags) => tags.map((tag) => (PLAIN_TAG.test(tag) ? tag : JSON.stringify(tag))).join(", ");

/** The page shows each tag after a #, so one that is typed is no part of the tag. */
export const readTags = (text) =>
  [...text.matchAll(TYPED_TAG)]
    .map(([plain, quoted]) => (quoted ? JSON.parse(quoted) : plain.trim().replace(/^#\s*/, "")))
    .filter(Boolean);

export function formValues({ kind, status, text, importance, dueAt, dueDate, tags }) {
  const [day = "", time = ""] = dueAt && !dueDate ? forInput(dueAt).split("T") : [dueDate ?? ""];
  return {
    kind,
    status,
    text: text.replace(/\r\n?/g, "\n"),
    importance: String(importance),
    dueAt: day,
    dueTime: time,
    tags: writeTags(tags),
  };
}

/** The API's values of the fields in which `entered` differs from the note. */
export function changesTo(note, entered) {
  const before = formValues(note);
  const differs = (name) => name in entered && entered[name] !== before[name];
  const parsers = { kind: String, status: String, text: String, importance: Number, tags: readTags };
  const changed = Object.entries(parsers).filter(([name]) => differs(name));
  const changes = Object.fromEntries(changed.map(([name, parse]) => [name, parse(entered[name])]));
  return differs("dueAt") || differs("dueTime") ? { ...changes, dueAt: due(entered) } : changes;
}

export const dateField = (label, props) => field(label, "input", { type: "date", max: "9999-12-30", ...props });

/** A browser takes a year of two digits as it is typed. An empty date is null. */
export function checkedDate(name, date) {
  if (date.startsWith("0")) throw new FieldError(name, "is before the year 1000. Give all four digits of the year.");
  return date || null;
}

function due({ dueAt, dueTime }) {
  const date = checkedDate("dueAt", dueAt);
  if (!dueTime) return date;
  if (!dueAt) throw new FieldError("dueAt", "is empty, but there is a time. Give the date, or clear the time.");
  return new Date(`${dueAt}T${dueTime}`).toISOString();
}

/** `selects` names which of "kind" and "status" can be chosen. */
export function noteFields(note, selects) {
  const values = formValues(note);
  const zone = note.timeZone ?? scopeZone() ?? shownAgent()?.timeZone;
  const kinds = Object.entries(KIND_LABELS).filter(([kind]) => canChange({ scope: note.scope, kind }));
  const select = (label, name, options) => field(label, "select", { name }, choices(options, values[name]));
  return [
    field(
      "Text",
      "textarea",
      { name: "text", rows: 4, required: true, dir: "auto", hint: "One fact that stands alone is found best." },
      values.text,
    ),
    h(
      "div.fields",
      selects.includes("kind") && select("Kind", "kind", Object.fromEntries(kinds)),
      selects.includes("status") && select("Status", "status", STATUS_LABELS),
      select("Importance", "importance", IMPORTANCES),
    ),
    h(
      "div.fields",
      dateField("Due date", {
        name: "dueAt",
        value: values.dueAt,
        hint: `Without a time, by the end of that day for ${note.scope ? "this user" : "the agent"}, in ${zone}.`,
      }),
      field("Time", "input", {
        name: "dueTime",
        type: "time",
        value: values.dueTime,
        hint: `With a time, both are yours, in ${browserZone}.`,
      }),
    ),
    field("Tags", "input", {
      name: "tags",
      value: values.tags,
      hint: 'Separated by commas. Put a tag that has a comma in quotation marks: "Acme, Inc."',
    }),
  ];
}

// The one-click actions on a note.

import { h } from "../core/dom.js";
import { ERASE_NOTE, RATE_LESSON, REINFORCE_NOTE, RESTORE_NOTE, UPDATE_NOTE } from "../core/operations.js";
import { write, writeOnce } from "../core/queries.js";
import { count, excerpt } from "../core/format.js";
import { confirmErasure, whose } from "../erasing/dialog.js";
import { attempt, toast } from "../ui/toast.js";

const DONE = { KEPT: "Marked as kept.", BROKEN: "Marked as broken.", ARCHIVED: "Archived." };
const GAVE_WAY = {
  BOOK_FULL: "To make room, the weakest lesson was archived",
  SUPERSEDED: "The note that had the same key was archived",
};
const GAVE_WAY_TO_RESTORED = { ...GAVE_WAY, SUPERSEDED: "Its successor gave way, and was archived" };

export const isStale = (error) => error.code === "CONFLICT" && error.field === "ifVersion";

/** A toast that also names the notes which an action has archived. */
export function report(message, archived, { restored } = {}) {
  const reasons = restored ? GAVE_WAY_TO_RESTORED : GAVE_WAY;
  const sentences = archived.map((note) => `${reasons[note.archiveReason]}: “${excerpt(note.text, 80)}”`);
  toast([message, ...sentences].join(" "), { lasting: archived.length > 0 });
}

/** Returns `{ note, archived }`. It fails unless the note is still at the version that was shown. */
export async function changeNote({ id, version, status }, changes, restores = status === "ARCHIVED" && changes.status) {
  if (restores) return (await write(RESTORE_NOTE, { id, version, changes })).noteRestore;
  return { note: (await write(UPDATE_NOTE, { id, version, changes })).noteUpdate, archived: [] };
}

export function explainStale(error) {
  throw isStale(error)
    ? new Error("The note has changed since it was shown, so nothing was done. Look at it again.")
    : error;
}

export const setStatus = (note, status) =>
  attempt(async () => {
    const changed = await changeNote(note, { status }).catch(explainStale);
    const undo = async () => {
      const before = { status: note.status, reinforcedAt: note.reinforcedAt };
      report("Undone.", (await changeNote(changed.note, before).catch(explainStale)).archived);
    };
    toast(DONE[status], { undo });
  });

/** It has no undo, because archiving would bring back neither the link to a newer note nor an evicted lesson. */
export const restore = (note) =>
  attempt(async () => {
    const { archived } = await changeNote(note, {}, true).catch(explainStale);
    report("Restored.", archived, { restored: true });
  });

export const reinforce = ({ id }) =>
  attempt(async () => {
    await write(REINFORCE_NOTE, { id });
    toast("Reinforced: its recency starts again.");
  });

export const rate = ({ id }, helpful) =>
  attempt(async () => {
    await writeOnce(`rate ${id} ${helpful}`, RATE_LESSON, { id, helpful });
    toast(helpful ? "Rated helpful: the lesson is stronger." : "Rated harmful: the lesson is weaker.");
  });

export function eraseNote({ id, kind, text, scope, origin, supersedes = [] }) {
  const noun = kind === "LESSON" ? "lesson" : "note";
  const explain = () => [
    h("p", `This erases one ${noun}`, whose(scope), ", with its earlier versions. To only hide it, archive it."),
    h("blockquote", { dir: "auto" }, excerpt(text, 300)),
    origin === "CLOSING_REFLECTION" && h("p", "The closing text that it was made of goes too."),
    supersedes.length > 0 && h("p", `The ${count(supersedes.length, "note")} that it superseded will stay archived.`),
  ];
  confirmErasure(`Erase this ${noun}?`, explain, async () => {
    await write(ERASE_NOTE, { id });
    toast("Erased.");
  });
}

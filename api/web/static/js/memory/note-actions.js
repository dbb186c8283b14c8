// The one-click actions on a note.

import { h } from "../core/dom.js";
import { ERASE_NOTE, RATE_LESSON, REINFORCE_NOTE, UPDATE_NOTE } from "../core/operations.js";
import { write } from "../core/queries.js";
import { excerpt } from "../core/format.js";
import { confirm } from "../ui/dialog.js";
import { attempt, toast } from "../ui/toast.js";

const DONE = { KEPT: "Marked as kept.", BROKEN: "Marked as broken.", ARCHIVED: "Archived.", OPEN: "Restored." };

export const isStale = (error) => error.code === "CONFLICT" && error.field === "ifVersion";

async function moveTo({ id, version }, status) {
  try {
    return (await write(UPDATE_NOTE, { id, version, changes: { status } })).noteUpdate;
  } catch (error) {
    throw isStale(error)
      ? new Error("The note has changed since it was shown, so nothing was done. Look at it again.")
      : error;
  }
}

export const setStatus = (note, status) =>
  attempt(async () => {
    const moved = await moveTo(note, status);
    const undo = async () => {
      await moveTo(moved, note.status);
      toast("Undone.");
    };
    // Restoring cuts the link to a newer note and may push a lesson out of the book, which archiving would not undo.
    toast(DONE[status], { undo: note.status === "ARCHIVED" ? null : undo });
  });

export const reinforce = ({ id }) =>
  attempt(async () => {
    await write(REINFORCE_NOTE, { id });
    toast("Reinforced: its recency starts again.");
  });

export const rate = ({ id }, helpful) =>
  attempt(async () => {
    await write(RATE_LESSON, { id, helpful });
    toast(helpful ? "Rated helpful: the lesson is stronger." : "Rated harmful: the lesson is weaker.");
  });

export function eraseNote({ id, text }) {
  const explanation = [
    h("blockquote", { dir: "auto" }, excerpt(text, 300)),
    h("p", "Its text leaves the database and the search index for good. To only hide it, archive it."),
  ];
  confirm("Erase this note?", "Erase for good", explanation, async () => {
    await write(ERASE_NOTE, { id });
    toast("Erased.");
  });
}

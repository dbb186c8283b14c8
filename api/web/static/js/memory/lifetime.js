// How long a note is kept in mind: pinning it, and giving it an end.

import { h } from "../core/dom.js";
import { lastDay } from "../core/time.js";
import { excerpt } from "../core/format.js";
import { button } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { attempt, toast } from "../ui/toast.js";
import { changeNote, explainStale } from "./note-actions.js";
import { checkedDate, dateField } from "./note-form.js";

export const lifetimeButtons = (note) => [
  button(note.pinned ? "Unpin" : "Pin", setPinned(note, !note.pinned)),
  button(note.expiresAt ? "Change its end…" : "Set an end…", () => setEnd(note)),
];

const setPinned = (note, pinned) =>
  attempt(async () => {
    const changed = await changeNote(note, { pinned }).catch(explainStale);
    const undo = async () => {
      await changeNote(changed.note, { pinned: !pinned }).catch(explainStale);
      toast("Undone.");
    };
    toast(pinned ? "Pinned: briefings now keep it in mind." : "Unpinned.", { undo });
  });

function setEnd(note) {
  const value = note.expiresAt ? lastDay(note.expiresAt, note.timeZone) : "";
  const hint = `It is archived when that day ends in ${note.timeZone}. Leave this empty for no end.`;
  formDialog({
    title: "When does this stop being true?",
    action: "Save",
    fields: () => [
      h("blockquote", { dir: "auto" }, excerpt(note.text, 300)),
      dateField("Last day", { name: "expiresAt", value, hint }),
    ],
    async submit({ expiresAt }) {
      // An end at some hour of the day stays there unless the day is changed.
      if (expiresAt === value) return;
      const changed = await changeNote(note, { expiresAt: checkedDate("expiresAt", expiresAt) }).catch(explainStale);
      toast(changed.note.status === "ARCHIVED" ? "That day has passed, so the note is archived." : "Saved.");
    },
  });
}

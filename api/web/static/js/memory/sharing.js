// Sharing a note with every scope, and making it private again.

import { h } from "../core/dom.js";
import { SHARE_NOTE } from "../core/operations.js";
import { write } from "../core/queries.js";
import { hasScopes } from "../core/scope.js";
import { isBound } from "../core/session.js";
import { button } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { attempt, toast } from "../ui/toast.js";
import { changeNote, explainStale } from "./note-actions.js";

const SHARED = "Shared: every scope now reads it.";

/** It fails if the note has changed, so nothing is shared that was not read first. */
export const setShared = (note, shared) =>
  attempt(async () => {
    await changeNote(note, { shared }).catch(explainStale);
    toast(shared ? SHARED : "Made private.");
  });

export function rewordAndShare({ id, kind, text, scope, replaces }) {
  const hint = "Every scope will read this, so leave out whatever tells of one user.";
  formDialog({
    title: `Share ${scope ? "a copy of " : ""}this ${kind === "LESSON" ? "lesson" : "note"}`,
    action: "Share",
    fields: () => [
      field("Text", "textarea", { name: "text", rows: 4, required: true, dir: "auto", hint }, text),
      scope && h("p.notice", "The copy stays even if the user ", h("b", h("bdi", scope)), " is forgotten."),
      replaced(replaces),
    ],
    async submit(entered) {
      await write(SHARE_NOTE, { id, text: entered.text });
      toast(SHARED);
    },
  });
}

export const replaced = (notes) =>
  notes.map(({ id, text }) => h("p.link-line", { key: id }, h("b", "Once shared, it replaces"), " ", h("bdi", text)));

export function sharingButton(note) {
  if (!hasScopes() || isBound()) return null;
  if (note.shared) return button("Make private", setShared(note, false));
  return button(note.scope ? "Share a copy…" : "Share…", () => rewordAndShare(note));
}

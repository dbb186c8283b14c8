// The dialog of every erasure. It says what will go, and what erasing does not reach.

import { h } from "../core/dom.js";
import { SAFETY_COPY } from "../core/operations.js";
import { forget, read } from "../core/queries.js";
import { full } from "../core/time.js";
import { excerpt } from "../core/format.js";
import { kindLabel } from "../memory/note-row.js";
import { audience } from "../scopes/label.js";
import { formDialog } from "../ui/dialog.js";
import { loaded } from "../ui/states.js";

/** `explain` draws what goes. */
export function confirmErasure(title, explain, submit, action = "Erase for good") {
  forget("safety copy");
  const fields = () => [explain(), loaded(read("safety copy", SAFETY_COPY, {}, []), copies)];
  formDialog({ title, action, tone: "danger", fields, submit });
}

const copies = ({ safetyCopyExpiresAt }) => [
  h("p.muted", "Backups and exports keep what they hold."),
  safetyCopyExpiresAt &&
    h(
      "p.notice.warn",
      "So does the server's safety copy from before an upgrade or a restore. ",
      `It is deleted on ${full(safetyCopyExpiresAt)}.`,
    ),
];

/** Continues a sentence with whose it is. */
export const whose = (scope) => scope && [" of the user ", h("b", h("bdi", scope))];

export const listing = (heading, ...content) => h("div.listing", h("h3", heading), content);

export const noteLine = (note) =>
  h("li", { key: note.id }, h("p.facts", kindLabel(note), audience(note)), h("bdi", excerpt(note.text, 200)));

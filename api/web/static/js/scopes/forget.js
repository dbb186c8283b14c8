// "Forget this user", which erases the picked scope after a dry run has said what would go.

import { h } from "../core/dom.js";
import { ERASE_SCOPE } from "../core/operations.js";
import { write } from "../core/queries.js";
import { address, go } from "../core/router.js";
import { namedScope, reviewLink } from "../core/scope.js";
import { canErase, isBound, sessionRequest, signOut } from "../core/session.js";
import { count, number } from "../core/format.js";
import { confirmErasure, listing, noteLine } from "../erasing/dialog.js";
import { notesById } from "../memory/notes-by-id.js";
import { button } from "../ui/controls.js";
import { attempt, toast } from "../ui/toast.js";

const COUNTED = { notes: "Notes and lessons", messages: "Messages", experience: "Experience" };

const noSuchScope = (scope) => new Error(`There is no such scope as “${scope}”, so nothing was erased.`);

export function forgetButton(agent) {
  const scope = namedScope();
  const ask = attempt(async () => {
    const { scopeErase } = await sessionRequest(ERASE_SCOPE, { agent, scope, dryRun: true });
    if (!scopeErase.existed) throw noSuchScope(scope);
    confirmErasure("Forget this user?", explanation(scope, scopeErase), () => forget(agent, scope), "Forget for good");
  });
  return scope && canErase() && button("Forget this user", ask, { class: "quiet" });
}

async function forget(agent, scope) {
  const erasesOwnKey = isBound();
  const { existed, lessonsToReview } = (await write(ERASE_SCOPE, { agent, scope, dryRun: false })).scopeErase;
  if (!existed) throw noSuchScope(scope);
  if (erasesOwnKey) return signOut(`“${scope}” is forgotten, and this key with it.`);
  go(lessonsToReview.length ? reviewLink(lessonsToReview.join(".")) : address(location.pathname, {}));
  toast(`“${scope}” is forgotten.`);
}

function explanation(scope, preview) {
  const lessons = (ids, heading) => {
    const list = notesById(ids, (notes) => h("ul", notes.map(noteLine)));
    return () => ids.length > 0 && listing(heading(count(ids.length, "lesson")), list());
  };
  const erased = lessons(preview.lessonsErased, (some) => `Also erased: ${some} that the agent drew from this user`);
  const staying = lessons(
    preview.lessonsToReview,
    (some) => `To review afterwards: ${some} that may speak of this user`,
  );
  return () => [
    h("p", "This erases all that the scope ", h("b", h("bdi", scope)), " holds. It cannot be undone."),
    h(
      "dl.counts",
      Object.entries(COUNTED).map(([name, label]) => h("div", h("dt", label), h("dd", number(preview[name])))),
    ),
    h(
      "p",
      isBound() ? "Its keys go too, so you will be signed out. " : "Its keys go too. ",
      "So do its pitfalls, its own reflections, and the closing texts of the agent's since it was first studied.",
    ),
    erased(),
    staying(),
    h("p.muted", "Notes that were saved without a scope stay, even if they mention this user."),
  ];
}

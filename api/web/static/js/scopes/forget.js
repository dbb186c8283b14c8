// "Forget this user", which erases the picked scope after a dry run has counted what would go.

import { h } from "../core/dom.js";
import { ERASE_SCOPE } from "../core/operations.js";
import { write } from "../core/queries.js";
import { address, go } from "../core/router.js";
import { namedScope } from "../core/scope.js";
import { canErase, isBound, sessionRequest, signOut } from "../core/session.js";
import { number } from "../core/format.js";
import { button } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { attempt, toast } from "../ui/toast.js";

const COUNTED = { notes: "Notes and lessons", messages: "Messages", experience: "Experience" };

export function forgetButton(agent) {
  const scope = namedScope();
  const ask = attempt(async () => {
    const { scopeErase } = await sessionRequest(ERASE_SCOPE, { agent, scope, dryRun: true });
    confirm("Forget this user?", "Forget for good", explanation(scope, scopeErase), () => forget(agent, scope));
  });
  return scope && canErase() && button("Forget this user", ask, { class: "quiet" });
}

async function forget(agent, scope) {
  const erasesOwnKey = isBound();
  await write(ERASE_SCOPE, { agent, scope, dryRun: false });
  if (erasesOwnKey) return signOut(`“${scope}” is forgotten, and this key with it.`);
  go(address(location.pathname, {}));
  toast(`“${scope}” is forgotten.`);
}

const explanation = (scope, counts) => [
  h("p", "This erases all that the scope ", h("b", h("bdi", scope)), " holds. It cannot be undone."),
  h(
    "dl.counts",
    Object.entries(COUNTED).map(([name, label]) => h("div", h("dt", label), h("dd", number(counts[name])))),
  ),
  h(
    "p",
    isBound() ? "Its keys go too, so you will be signed out. " : "Its keys go too. ",
    "So does the closing text of each reflection that studied it.",
  ),
  h("p.muted", "Shared notes and lessons stay, even if they mention this user. So do backups and exports."),
];

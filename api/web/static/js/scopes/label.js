// Saying whose something is: a note, a message, a piece of experience, or the lists as a whole.

import { h } from "../core/dom.js";
import { amend } from "../core/router.js";
import { hasScopes, listsShared, namedScope, scopeLink, shownAgent } from "../core/scope.js";
import { isBound } from "../core/session.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

export const scopeName = (scope) => h("span.scope", icon("person"), h("bdi", scope));

/** The scope of a message, an experience or a reflection, where the picker does not say it. */
export function scopeLabel({ scope }) {
  if (scope === namedScope()) return null;
  if (!scope) return h("span", "No scope");
  return h("a.plain", { href: scopeLink(scope), title: "Show this scope" }, scopeName(scope));
}

export const privateMeaning = () =>
  shownAgent()?.trustsScopes ? "Its scopes are trusted to read it, but no bound key is." : "No scope reads it.";

/** Who sees a note. */
export function audience({ scope, shared }) {
  if (scope) return scopeName(scope);
  if (!hasScopes()) return null;
  if (shared) return h("span", { title: "Every scope reads it." }, "Shared");
  return h("span.scope", { title: privateMeaning() }, icon("lock"), "Private");
}

/** Says who will see a new note, if the agent has scopes. */
export function destination({ scope, shared }) {
  if (scope) return h("p.notice", "It is saved in the scope ", h("b", h("bdi", scope)), ".");
  if (!hasScopes()) return null;
  if (shared) return h("p.notice.warn", "It is shared, so every scope will see it.");
  return h("p.notice", "It is private. ", privateMeaning());
}

const readsPrivate = () => shownAgent().trustsScopes && !isBound();

export const sharedSwitch = () =>
  namedScope() &&
  h(
    "p.line.shared-switch",
    h("span", `In this scope the agent also sees the ${readsPrivate() ? "shared and private" : "shared"} notes.`),
    button("List them too", () => amend({ shared: listsShared() ? null : "1" }), {
      class: "switch",
      role: "switch",
      "aria-checked": listsShared(),
    }),
  );

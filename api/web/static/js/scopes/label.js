// Saying whose something is: a note, a message, a piece of experience, or the lists as a whole.

import { h } from "../core/dom.js";
import { amend } from "../core/router.js";
import { listsShared, namedScope, scopeLink } from "../core/scope.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

export const scopeName = (scope) => h("span.scope", icon("person"), h("bdi", scope));

/** It says only what the picker does not: a scope among all scopes, and what is shared within one. */
export function scopeLabel({ scope }) {
  if (scope === namedScope()) return null;
  if (!scope) return h("span", { title: "Every scope sees this." }, "Shared");
  return h("a.plain", { href: scopeLink(scope), title: "Show this scope" }, scopeName(scope));
}

/** Says where a new note goes, if a scope is involved. */
export function destination(scope) {
  if (scope) return h("p.notice", "It is saved in the scope ", h("b", h("bdi", scope)), ".");
  return namedScope() && h("p.notice.warn", "It is shared, so every scope will see it.");
}

export const sharedSwitch = () =>
  namedScope() &&
  h(
    "p.line.shared-switch",
    h("span", "The agent also sees the shared notes and lessons in this scope."),
    button("List them too", () => amend({ shared: listsShared() ? null : "1" }), {
      class: "switch",
      role: "switch",
      "aria-checked": listsShared(),
    }),
  );

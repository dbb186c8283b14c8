// Whose a note, a message or a piece of experience is.

import { h } from "../core/dom.js";
import { namedScope, scopeLink } from "../core/scope.js";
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

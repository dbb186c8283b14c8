// The scope picker: a button that opens a searchable list. The server does the searching, and sends one short page.

import { h } from "../core/dom.js";
import { SCOPES } from "../core/operations.js";
import { forget, read } from "../core/queries.js";
import { go } from "../core/router.js";
import { ALL_SCOPES, hasScopes, NO_SCOPE, pickedScope, scopeLink } from "../core/scope.js";
import { isBound } from "../core/session.js";
import { relative } from "../core/time.js";
import { count, number } from "../core/format.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { loaded } from "../ui/states.js";
import { scopeName } from "./label.js";

const LISTED = 20;
const MAX_NAME = 200;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const GROUPS = [
  { scope: ALL_SCOPES, label: "All scopes", detail: "Every user, and what belongs to none" },
  { scope: NO_SCOPE, label: "No scope", detail: "What is shared or private" },
];

export function scopePicker(name) {
  // While the list is open: what has been typed, the option that Enter would take, and whether Enter is waiting for it.
  let search = null;

  function open() {
    forget("scopes");
    search = { text: "", active: 0, entered: false };
  }

  function choose({ scope }) {
    search = null;
    go(scopeLink(scope));
  }

  function list() {
    const variables = { agent: name, containing: search.text.trim(), first: LISTED };
    const queryState = read("scopes", SCOPES, variables, []);
    const found = queryState.data?.agent.scopes;
    const options = found ? optionsFor(queryState.variables.containing, found.nodes) : [];
    const active = Math.min(search.active, options.length - 1);
    const isCurrent = found && queryState.variables.containing === variables.containing;
    if (search.entered && isCurrent) queueMicrotask(() => choose(options[active]));

    function onkeydown(event) {
      if (event.isComposing) return;
      if (event.key in STEPS && options.length) {
        event.preventDefault();
        search.active = (active + STEPS[event.key] + options.length) % options.length;
        document.getElementById(`scope-${search.active}`).scrollIntoView({ block: "nearest" });
      } else if (event.key === "Enter") search.entered = true;
      else if (event.key === "Escape") event.target.closest(".scope-picker").querySelector("button").focus();
    }

    const option = (one, index) =>
      h(
        "li",
        {
          id: `scope-${index}`,
          role: "option",
          "aria-selected": index === active,
          onclick: () => choose(one),
          onpointermove: () => search && (search.active = index),
        },
        h("span", h("bdi", one.label), one.scope === pickedScope() && icon("check")),
        h("span.hint", one.detail),
      );
    return h(
      "div.scope-list",
      h("input", {
        role: "combobox",
        "aria-label": "Find a scope",
        "aria-expanded": Boolean(found),
        "aria-controls": found ? "scope-options" : null,
        "aria-activedescendant": found ? `scope-${active}` : null,
        placeholder: "Find a user or another scope",
        autocomplete: "off",
        autocapitalize: "none",
        maxlength: MAX_NAME,
        mounted: (input) => input.focus(),
        oninput: (event) => (search = { text: event.target.value, active: 0, entered: false }),
        onblur: () => (search = null),
        onkeydown,
      }),
      loaded(queryState, () => [
        h("ul", { id: "scope-options", role: "listbox", "aria-label": "Scopes", tabindex: -1 }, options.map(option)),
        h("p.hint", { role: "status" }, tally(found)),
      ]),
    );
  }

  return () => {
    const picked = pickedScope();
    if (isBound()) return scopeName(picked);
    if (picked === ALL_SCOPES && !hasScopes()) return null;
    const shown = picked ? scopeName(picked) : GROUPS.find(({ scope }) => scope === picked).label;
    // A press elsewhere in the picker must not take the focus from its field, since that closes the list.
    const onmousedown = (event) => search && !event.target.matches("input") && event.preventDefault();
    return h(
      "div.scope-picker",
      { onmousedown },
      button(
        [h("span.visually-hidden", "Scope: "), shown, icon("chevron")],
        (event) => (search ? event.currentTarget.focus() : open()),
        { "aria-haspopup": "listbox", "aria-expanded": Boolean(search) },
      ),
      search && list(),
    );
  };
}

/** The scope of exactly the typed name comes first. It is offered even if it is new, or is beyond this page. */
function optionsFor(text, scopes) {
  const listed = scopes.map((scope) => ({ scope: scope.name, label: scope.name, detail: summary(scope) }));
  if (!text) return [...GROUPS, ...listed];
  const exact = listed.find(({ scope }) => scope === text);
  if (exact) return [exact, ...listed.filter((option) => option !== exact)];
  return [...listed, { scope: text, label: `Open “${text}”`, detail: "A scope exists once something is saved in it" }];
}

const summary = ({ noteCount, openPromiseCount, lastActiveAt }) =>
  [count(noteCount, "note"), openPromiseCount && count(openPromiseCount, "open promise"), relative(lastActiveAt)]
    .filter(Boolean)
    .join(" · ");

const tally = ({ nodes, totalCount }) =>
  totalCount > nodes.length
    ? `The first ${nodes.length} of ${number(totalCount)}. Type more of a name to narrow them.`
    : count(totalCount, "scope");

// Small controls that all views use.

import { h } from "../core/dom.js";
import { full, relative } from "../core/time.js";
import { icon } from "./icons.js";

export const button = (label, onclick, props = {}) => h("button.button", { type: "button", onclick, ...props }, label);

export const iconButton = (name, label, onclick, props = {}) =>
  button(icon(name), onclick, { class: "quiet square", "aria-label": label, title: label, ...props });

/** `tone` is "good", "warn", "bad" or "accent". */
export const badge = (label, tone) => h("span.badge", { class: tone }, label);

export const when = (time) => h("time", { datetime: time, title: full(time) }, relative(time));

/** A bar for a fraction from 0 to 1. It is hidden from screen readers, because the number is beside it. */
export function bar(share, tone) {
  const width = `${(Math.min(Math.max(share, 0), 1) * 100).toFixed(1)}%`;
  return h("svg.meter", { class: tone, "aria-hidden": true }, h("rect", { width, height: "100%", rx: 2 }));
}

/** `options` maps values to labels. */
export const choices = (options, chosen) =>
  Object.entries(options).map(([value, label]) =>
    h("option", { key: value, value, selected: value === chosen }, label),
  );

/** A select that shows `chosen`, and passes another choice to `choose`. */
export const picker = (label, options, chosen, choose) =>
  h(
    "select",
    { key: label, "aria-label": label, controlled: chosen, onchange: (event) => choose(event.target.value) },
    choices(options, chosen),
  );

export function section({ id, title, summary, tools }, ...content) {
  return h(
    "section.card",
    { id, tabindex: -1, "aria-labelledby": `${id}-title` },
    h(
      "div.card-head",
      h("h2", { id: `${id}-title` }, title),
      summary && h("span.muted", summary),
      tools && h("div.tools", tools),
    ),
    content,
  );
}

/** Each row is `{ key, cells }`. On a phone a row becomes a block, with the headings as labels. */
export function table(headings, rows) {
  const cell = (content, index) => h("td", { "data-label": headings[index] }, content);
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headings.map((text) => h("th", { scope: "col" }, text || h("span.visually-hidden", "Actions"))),
      ),
    ),
    h(
      "tbody",
      rows.map(({ key, cells }) => h("tr", { key }, cells.map(cell))),
    ),
  );
}

/** `content` is drawn, and so reads from the server, only while `key` is in the set `opened`. */
export function disclosure(opened, key, label, content) {
  const open = opened.has(key);
  const toggle = () => opened.delete(key) || opened.add(key);
  return h(
    "div.disclosure",
    { key },
    button([icon("chevron"), label], toggle, { class: "link", "aria-expanded": open }),
    open && content(),
  );
}

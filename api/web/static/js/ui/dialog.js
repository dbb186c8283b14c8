// The modal dialog. There is one at a time, and live updates go on behind it.

import { h, redraw } from "../core/dom.js";
import { button } from "./controls.js";
import { submission, submitButton } from "./form.js";

let current = null;
let opened = 0;

export function openDialog(title, content) {
  closeDialog();
  current = { key: ++opened, title, content };
  redraw();
}

/** Closing the element, and not only removing it, gives the focus back to what opened it. */
export function closeDialog() {
  current = null;
  document.querySelector("dialog")?.close();
}

export function dialog() {
  if (!current) return null;
  const { key, title, content } = current;
  const onclose = () => current?.key === key && closeDialog();
  return h(
    "dialog",
    { key, "aria-labelledby": "dialog-title", mounted: (element) => element.showModal(), onclose },
    h("h2", { id: "dialog-title" }, title),
    content(),
  );
}

/** It closes once `submit` has succeeded, unless `submit` returns false. */
export function formDialog({ title, fields, action, tone, submit }) {
  const state = submission(async (values) => {
    const own = current;
    if ((await submit(values)) !== false && current === own) closeDialog();
  });
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
  };
  openDialog(title, () =>
    h(
      "form.stack",
      { onsubmit: state.onsubmit, onkeydown },
      fields(),
      state.problem(),
      h("div.buttons", button("Cancel", closeDialog), submitButton(state, action, tone)),
    ),
  );
}

export const confirm = (title, action, explanation, submit) =>
  formDialog({ title, action, tone: "danger", fields: () => explanation, submit });

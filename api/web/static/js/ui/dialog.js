// The modal dialog. There is one at a time, and live updates go on behind it.

import { h, redraw } from "../core/dom.js";
import { button } from "./controls.js";
import { edited, submission, submitButton } from "./form.js";

let current = null;
let opened = 0;

/** `loss` returns a sentence about what closing the dialog would lose, or nothing. */
export function openDialog(title, content, loss = () => null) {
  closeDialog();
  current = { key: ++opened, title, content, loss, question: null };
  redraw();
}

/** Closing the element, and not only removing it, gives the focus back to what opened it. */
export function closeDialog() {
  current = null;
  document.querySelector("dialog")?.close();
}

/** Closes the dialog, or asks first if something would be lost. */
export function dismissDialog() {
  const loss = current?.loss();
  if (!loss) return closeDialog();
  current.question ??= { loss, focused: document.activeElement };
  redraw();
}

function stay() {
  current.question.focused.focus();
  current.question = null;
  redraw();
}

function onEscape(event) {
  event.preventDefault();
  if (current.question) stay();
  else dismissDialog();
}

// A browser lets a page refuse only the first of two `cancel` events in a row, so the key itself is handled too.
addEventListener("keydown", (event) => current && event.key === "Escape" && !event.isComposing && onEscape(event));
addEventListener("beforeunload", (event) => {
  if (current?.loss()) event.preventDefault();
});

export function dialog() {
  if (!current) return null;
  const { key, title, content, question } = current;
  const onclose = () => current?.key === key && closeDialog();
  return h(
    "dialog",
    { key, "aria-labelledby": "dialog-title", mounted: (element) => element.showModal(), onclose, oncancel: onEscape },
    h("h2", { id: "dialog-title" }, title),
    content(),
    question &&
      h(
        "div.notice.warn.question",
        { role: "alert" },
        h("span", question.loss),
        h(
          "span.buttons",
          button("Close anyway", closeDialog),
          button("Go back", stay, { mounted: (element) => element.focus() }),
        ),
      ),
  );
}

/** It closes once `submit` has succeeded, unless `submit` returns false. */
export function formDialog({ title, fields, action, tone, submit }) {
  const state = submission(async (values, form) => {
    const own = current;
    own.question = null;
    if ((await submit(values, form)) !== false && current === own) closeDialog();
  });
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
  };
  const content = () =>
    h(
      "form.stack",
      { onsubmit: state.onsubmit, onkeydown },
      fields(),
      state.problem(),
      h("div.buttons", button("Cancel", closeDialog), submitButton(state, action, tone)),
    );
  // What is typed to confirm an erasure is no loss.
  const hasInput = () => tone !== "danger" && edited(document.querySelector("dialog form")).length > 0;
  openDialog(title, content, () => hasInput() && "What you typed has not been saved.");
}

export const confirm = (title, action, explanation, submit) =>
  formDialog({ title, action, tone: "danger", fields: () => explanation, submit });

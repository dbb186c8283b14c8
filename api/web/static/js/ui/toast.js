// Toasts that report the result of an action.

import { h, redraw } from "../core/dom.js";
import { button, iconButton } from "./controls.js";

const SHOWN_MS = 8000;
let current = null;
let timer;

/** A failure stays until it is dismissed. */
export function toast(message, { undo, failed } = {}) {
  dismissToast();
  current = { message, undo, failed };
  if (!failed) timer = setTimeout(dismissToast, SHOWN_MS);
  redraw();
}

export function dismissToast() {
  clearTimeout(timer);
  if (current) redraw();
  current = null;
}

const working = new WeakSet();

/** A button's handler. A second click is ignored while the first is under way, and an error is shown. */
export const attempt = (work) => async (event) => {
  const control = event.currentTarget;
  if (working.has(control) || event.detail > 1) return;
  working.add(control);
  try {
    await work();
  } catch (error) {
    toast(error.message, { failed: true });
  }
  working.delete(control);
};

export const toasts = () =>
  h(
    "div.toasts",
    { role: "status" },
    current &&
      h(
        "div.toast",
        { class: current.failed && "failed" },
        h("span", current.message),
        current.undo && button("Undo", attempt(current.undo)),
        iconButton("cross", "Dismiss", dismissToast),
      ),
  );

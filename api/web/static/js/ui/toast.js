// Toasts that report the result of an action.

import { h, redraw } from "../core/dom.js";
import { button, iconButton } from "./controls.js";

const SHOWN_MS = 8000;
const UNDO_KEYS = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘Z" : "Ctrl+Z";
let current = null;
let timer;

/** A failure stays until it is dismissed, and so does a toast that is `lasting`. */
export function toast(message, { undo, failed, lasting = failed } = {}) {
  dismissToast();
  current = { message, undo, failed, cameFrom: null };
  if (!lasting) timer = setInterval(() => element(":hover, :focus-within") || dismissToast(), SHOWN_MS);
  redraw();
}

export function dismissToast() {
  clearInterval(timer);
  if (element(":focus-within")) current?.cameFrom?.focus({ preventScroll: true });
  if (current) redraw();
  current = null;
}

const element = (state = "*") => document.querySelector(`.toast:is(${state})`);

// The toast is the last thing on the page. For the keyboard, one with Undo comes right after the place of the action.
addEventListener("keydown", (event) => {
  const { key, target, shiftKey } = event;
  if (!current?.undo || target.closest("dialog, input, textarea, select")) return;
  const [undo, dismiss] = element().querySelectorAll("button");
  if (key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !shiftKey) {
    event.preventDefault();
    undo.click();
  } else if (key === "Tab" && !shiftKey && !current.cameFrom) {
    event.preventDefault();
    current.cameFrom = target;
    undo.focus();
  } else if (key === "Tab" && target === (shiftKey ? undo : dismiss) && current.cameFrom) {
    if (shiftKey) event.preventDefault();
    current.cameFrom.focus({ preventScroll: true });
  }
});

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
        current.undo &&
          button(["Undo", h("kbd", { "aria-hidden": true }, UNDO_KEYS)], attempt(current.undo), {
            "aria-keyshortcuts": "Control+Z Meta+Z",
          }),
        iconButton("cross", "Dismiss", dismissToast),
      ),
  );

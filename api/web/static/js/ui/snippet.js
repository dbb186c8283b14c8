// Text to copy.

import { h, redraw } from "../core/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

const CONFIRMED_MS = 2000;
let copied = null;

/** `shown` is the same text, with emphasis. */
export function snippet(label, text, shown = text) {
  async function copy(event) {
    // Without HTTPS a browser has no `navigator.clipboard`, but still copies a selection.
    getSelection().selectAllChildren(event.currentTarget.closest(".snippet").querySelector("pre"));
    const done = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    if (!done && !document.execCommand("copy")) return;
    getSelection().removeAllRanges();
    copied = text;
    redraw();
    setTimeout(() => {
      copied = null;
      redraw();
    }, CONFIRMED_MS);
  }
  const [name, word] = copied === text ? ["check", "Copied"] : ["copy", "Copy"];
  return h(
    "div.snippet",
    { role: "group", "aria-label": label },
    h("div.snippet-head", h("span", label), button([icon(name), word], copy, { class: "quiet" })),
    h("pre", { tabindex: 0 }, shown),
  );
}

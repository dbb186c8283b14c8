// A row of the settings: what is set, what that means, and the control that changes it.

import { h } from "../core/dom.js";
import { button } from "../ui/controls.js";
import { attempt } from "../ui/toast.js";

export const option = (heading, explanation, control) =>
  h("div.option", h("div", h("h3", heading), h("p.muted", explanation)), control);

/** `set` gets the new state. */
export const toggle = (label, isOn, set) =>
  button(
    label,
    attempt(() => set(!isOn)),
    { class: "switch", role: "switch", "aria-checked": isOn },
  );

// Forms. An error is shown in the form and marks the field that it names. The input is kept.

import { h, redraw } from "../core/dom.js";

export function field(label, tag, { hint, ...props }, ...children) {
  const id = `field-${props.name}`;
  return h(
    "div.field",
    { key: props.name },
    h("label", { for: id }, label),
    h(tag, { id, autocomplete: "off", "aria-describedby": hint ? `${id}-hint` : null, ...props }, children),
    hint && h("p.hint", { id: `${id}-hint` }, hint),
  );
}

/** `submit` gets the values by name, and the form. Give `onsubmit` to the form, and draw `problem()` in it. */
export function submission(submit) {
  let error = null;
  const state = {
    busy: false,
    problem: () => error && h("p.notice.bad", { role: "alert" }, error.message),
    async onsubmit(event) {
      event.preventDefault();
      if (state.busy) return;
      const form = event.target;
      [state.busy, error] = [true, null];
      for (const control of form.elements) control.ariaInvalid = null;
      try {
        await submit(Object.fromEntries(new FormData(form)), form);
      } catch (failure) {
        error = failure;
        const control = form.elements.namedItem(failure.field ?? "");
        if (control) control.ariaInvalid = "true";
        control?.focus();
      }
      state.busy = false;
      redraw();
    },
  };
  return state;
}

export const submitButton = (state, label, tone = "primary") =>
  h("button.button", { class: tone, "aria-disabled": state.busy }, label);

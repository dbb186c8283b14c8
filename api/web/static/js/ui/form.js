// Forms. An error is shown in the form and marks the field that it names. The input is kept.

import { h, redraw } from "../core/dom.js";

/** `problem` continues a sentence that starts with the field's label. */
export class FieldError extends Error {
  constructor(field, problem) {
    super(problem);
    Object.assign(this, { field, problem });
  }
}

/** `suggestions` are offered while typing, and any other value is accepted too. */
export function field(label, tag, { hint, suggestions, ...props }, ...children) {
  const id = `field-${props.name}`;
  const list = suggestions && `${id}-suggestions`;
  return h(
    "div.field",
    { key: props.name },
    h("label", { for: id }, label),
    h(tag, { id, list, autocomplete: "off", "aria-describedby": hint ? `${id}-hint` : null, ...props }, children),
    list &&
      h(
        "datalist",
        { id: list },
        suggestions.map((value) => h("option", { value })),
      ),
    hint && h("p.hint", { id: `${id}-hint` }, hint),
  );
}

export const checkbox = (label, { hint, ...props }) =>
  h(
    "label.checkbox",
    { key: props.name },
    h("input", { type: "checkbox", ...props }),
    h("span", label, hint && h("span.hint", hint)),
  );

function isEdited(control) {
  if (control.type === "checkbox") return control.checked !== control.defaultChecked;
  if (control.options) return [...control.options].some((option) => option.defaultSelected && !option.selected);
  return control.value !== control.defaultValue;
}

/** The names of the fields whose value differs from what the view drew. */
export const edited = (form) =>
  [...(form?.querySelectorAll("input, select, textarea") ?? [])].filter(isEdited).map((control) => control.name);

/** Fields that keep their values while they do not apply. They are then neither shown nor sent. */
export const onlyIf = (applies, ...fields) => h("fieldset.stack", { hidden: !applies, disabled: !applies }, fields);

/** `submit` gets the values by name, and the form. Give `onsubmit` to the form, and draw `problem()` in it. */
export function submission(submit) {
  let message = null;
  const state = {
    busy: false,
    problem: () => message && h("p.notice.bad", { role: "alert" }, message),
    async onsubmit(event) {
      event.preventDefault();
      if (state.busy) return;
      const form = event.target;
      [state.busy, message] = [true, null];
      for (const control of form.elements) control.ariaInvalid = null;
      try {
        await submit(Object.fromEntries(new FormData(form)), form);
      } catch (error) {
        const control = form.elements.namedItem(error.field ?? "");
        message = control && error.problem ? `${control.labels[0].textContent} ${error.problem}` : error.message;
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

// The two settings that make a reflection due, for the server or for one agent.

import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { badge } from "../ui/controls.js";
import { edited, submission, submitButton } from "../ui/form.js";
import { decimal, numberField } from "../ui/numbers.js";
import { toast } from "../ui/toast.js";

const SOURCES = { BUILT_IN: "Default", ENVIRONMENT: "Environment", SERVER: "Server setting", AGENT: "Agent setting" };

export const source = (name) => badge(SOURCES[name], name === "AGENT" ? "accent" : null);

/** `level` is the source that this form sets. An empty field inherits. */
export function timingForm(level, save) {
  const state = submission(async (values, form) => {
    const parse = (name) => (values[name].trim() ? Number(decimal(name, values[name])) : null);
    await save(Object.fromEntries(edited(form).map((name) => [name, parse(name)])));
    // Saved fields follow the server again, as if nobody had typed in them.
    for (const input of form.querySelectorAll("input")) input.defaultValue = input.value;
    form.reset();
    toast("Timing saved.");
  });

  return (settings) => {
    const setting = (label, name, props) => {
      const from = settings[`${name}Source`];
      return numberField(label, {
        name,
        value: from === level ? settings[name] : "",
        placeholder: from === level ? "Inherit" : settings[name],
        hint: [`In effect: ${number(settings[name], 3)} `, source(from)],
        ...props,
      });
    };
    return h(
      "form.card-body.stack",
      { onsubmit: state.onsubmit },
      h(
        "div.fields.inline",
        setting("Hours between reflections", "reflectionHours"),
        setting("Minimum new thoughts", "reflectionMinThoughts", { inputmode: "numeric" }),
        submitButton(state, "Save timing"),
      ),
      state.problem(),
      h(
        "p.hint",
        "A reflection is due when both are reached. An empty field inherits: the agent's setting comes first, then the ",
        "server's, then the environment's, then the default.",
      ),
    );
  };
}

// What the operator sets for one agent.

import { h } from "../core/dom.js";
import { ERASE_AGENT, UPDATE_AGENT } from "../core/operations.js";
import { write } from "../core/queries.js";
import { go } from "../core/router.js";
import { nextReflection, REFLECTORS } from "../memory/progress.js";
import { button, section } from "../ui/controls.js";
import { confirm, formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { attempt, toast } from "../ui/toast.js";
import { createKey } from "./keys.js";
import { limitsSection } from "./limits.js";
import { timingForm } from "./timing.js";

const option = (heading, explanation, control) =>
  h("div.option", h("div", h("h3", heading), h("p.muted", explanation)), control);

export function agentSettingsView(name) {
  const timing = timingForm("AGENT", (settings) => write(UPDATE_AGENT, { name, settings }));
  const limits = limitsSection(name);
  const draw = (agent) =>
    h(
      "div.column",
      section(
        { id: "timing", title: "Reflections", summary: `Next: ${nextReflection(agent).toLowerCase()}` },
        timing(agent.settings),
        option(
          agent.paused ? "Scheduled reflections are paused" : "Scheduled reflections are on",
          "A paused agent gets no scheduled reflection. All else works.",
          pauseButton(agent),
        ),
        reflector(agent),
      ),
      section(
        { id: "zone", title: "Time zone" },
        option(
          agent.timeZone,
          "Its days begin and end here: for searches, for briefings, and for promises that are due on a date.",
          button("Change…", () => changeZone(agent)),
        ),
      ),
      limits(),
      section(
        { id: "access", title: "Access and erasure" },
        option(
          "Connect this agent",
          "Make a key, with snippets for curl, Python and MCP.",
          button("New key", () => createKey(name)),
        ),
        option(
          "Erase this agent",
          "Its notes, lessons, reflections, limits and keys go for good.",
          button("Erase agent…", () => eraseAgent(name), { class: "break" }),
        ),
      ),
    );
  return { heading: "Settings", tab: "Settings", draw };
}

export const pauseButton = ({ name, paused }) =>
  button(
    paused ? "Resume" : "Pause",
    attempt(() => write(UPDATE_AGENT, { name, paused: !paused })),
  );

function reflector({ name, selfReflects, reflector }) {
  let explanation = "The server claims each reflection and runs it with its model.";
  if (selfReflects) explanation = "It claims its own reflections, even if the server has a model.";
  else if (reflector === "AGENT") explanation = "The server has no model. Once it has one, it will take them over.";
  const toggle = attempt(() => write(UPDATE_AGENT, { name, selfReflects: !selfReflects }));
  return option(
    `${REFLECTORS[reflector]} runs the reflections`,
    explanation,
    button("Always the agent", toggle, { class: "switch", role: "switch", "aria-checked": selfReflects }),
  );
}

function changeZone({ name, timeZone }) {
  const hint = `An IANA name. This browser's is ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`;
  formDialog({
    title: "Change the time zone",
    action: "Save",
    fields: () => field("Time zone", "input", { name: "timeZone", required: true, value: timeZone, hint }),
    async submit(entered) {
      await write(UPDATE_AGENT, { name, timeZone: entered.timeZone.trim() });
      toast("Time zone saved.");
    },
  });
}

function eraseAgent(name) {
  const explanation = [
    h("p", "Its notes, lessons, reflections, limits and keys are deleted. This cannot be undone."),
    field(`Type ${name} to confirm`, "input", { name: "confirmation", required: true, autocapitalize: "none" }),
  ];
  confirm(`Erase ${name}?`, "Erase for good", explanation, async ({ confirmation }) => {
    if (confirmation.trim() !== name) throw new Error(`That is not this agent's name. Type ${name} to erase it.`);
    await write(ERASE_AGENT, { name });
    go("/");
    toast(`Erased ${name}.`);
  });
}

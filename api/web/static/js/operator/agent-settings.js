// What the operator sets for one agent.

import { h } from "../core/dom.js";
import { ERASE_AGENT, UPDATE_AGENT } from "../core/operations.js";
import { write } from "../core/queries.js";
import { go } from "../core/router.js";
import { browserZone } from "../core/time.js";
import { confirmErasure } from "../erasing/dialog.js";
import { nextReflection, REFLECTORS } from "../memory/progress.js";
import { button, section } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { attempt, toast } from "../ui/toast.js";
import { extractionSection } from "./extraction.js";
import { createKey } from "./keys.js";
import { limitsSection } from "./limits.js";
import { option, toggle } from "./option.js";
import { retentionSection } from "./retention.js";
import { timingForm } from "./timing.js";
import { webhooksSection } from "./webhooks.js";
import { zoneField } from "./zone.js";

const HOLDINGS = "Its notes, lessons, conversations, experience, reflections, limits, webhooks and keys";

export function agentSettingsView(name) {
  const timing = timingForm("AGENT", (settings) => write(UPDATE_AGENT, { name, settings }));
  const limits = limitsSection(name);
  const extraction = extractionSection(name);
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
      scopesSection(agent),
      extraction(agent),
      retentionSection(agent),
      section(
        { id: "zone", title: "Time zone" },
        option(
          agent.timeZone,
          "Its days begin and end here: for searches, for briefings, and for promises that are due on a date. " +
            "A scope can have a zone of its own.",
          button("Change…", () => changeZone(agent)),
        ),
      ),
      limits(),
      webhooksSection(name),
      section(
        { id: "access", title: "Access and erasure" },
        option(
          "Connect this agent",
          "Make a key, with snippets for curl, Python and MCP.",
          button("New key", () => createKey(name)),
        ),
        option(
          "Erase this agent",
          `${HOLDINGS} go for good.`,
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
  let explanation = "The server claims each reflection and extraction, and runs it with its model.";
  if (selfReflects) explanation = "It claims its own reflections and extractions, even if the server has a model.";
  else if (reflector === "AGENT") explanation = "The server has no model. Once it has one, it will take them over.";
  return option(
    `${REFLECTORS[reflector]} runs the reflections`,
    explanation,
    toggle("Always the agent", selfReflects, (isOn) => write(UPDATE_AGENT, { name, selfReflects: isOn })),
  );
}

const scopesSection = ({ name, trustsScopes, scopesReflect }) =>
  section(
    { id: "scopes", title: "Scopes" },
    option(
      trustsScopes ? "Scopes read the private notes too" : "Scopes read only their own notes and the shared ones",
      "Trust them only if all are yours, as repositories are: the agent's lessons then need no sharing, and can tell " +
        "one scope of another. A bound key never reads a private note.",
      toggle("Trust scopes", trustsScopes, (isOn) => write(UPDATE_AGENT, { name, trustsScopes: isOn })),
    ),
    option(
      scopesReflect ? "Each scope has reflections of its own" : "Only the agent as a whole reflects",
      "A scope's reflections fill its own book of lessons. They fall due by the timing above, and cost tokens.",
      toggle("Scopes reflect", scopesReflect, (isOn) => write(UPDATE_AGENT, { name, scopesReflect: isOn })),
    ),
  );

function changeZone({ name, timeZone }) {
  const hint = `It is ${timeZone} now, and this browser's is ${browserZone}.`;
  formDialog({
    title: "Change the time zone",
    action: "Save",
    fields: () => zoneField({ hint }),
    async submit(entered) {
      await write(UPDATE_AGENT, { name, timeZone: entered.timeZone.trim() });
      toast("Time zone saved.");
    },
  });
}

function eraseAgent(name) {
  const explain = () => [
    h("p", `${HOLDINGS} are deleted, for every user. This cannot be undone.`),
    name === "default" &&
      h(
        "p.notice.warn",
        "An operator key uses this agent whenever it names no other. Such commands and programs will fail, and so ",
        "will GraphiQL's examples, until you create an agent named default again.",
      ),
    field(`Type ${name} to confirm`, "input", { name: "confirmation", required: true, autocapitalize: "none" }),
  ];
  confirmErasure(`Erase ${name}?`, explain, async ({ confirmation }) => {
    if (confirmation.trim() !== name) throw new Error(`That is not this agent's name. Type ${name} to erase it.`);
    await write(ERASE_AGENT, { name });
    go("/");
    toast(`Erased ${name}.`);
  });
}

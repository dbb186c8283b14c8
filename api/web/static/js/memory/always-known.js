// "Always known": the pinned and vital notes, and the user's own standing sentences.

import { h } from "../core/dom.js";
import { ALWAYS_KNOWN, REMOVE_SENTENCE, UPDATE_SCOPE } from "../core/operations.js";
import { read, write } from "../core/queries.js";
import { ALL_SCOPES, hasScopes, listsShared, namedScope, pickedScope, scopeZone } from "../core/scope.js";
import { canChange, canWrite } from "../core/session.js";
import { number } from "../core/format.js";
import { messageFacts } from "../conversations/message.js";
import { zoneField } from "../operator/zone.js";
import { button, section } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { empty, loaded } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { collapsible } from "./collapsible.js";
import { lifetimeButtons } from "./lifetime.js";
import { noteRow } from "./note-row.js";

const LISTED = 100;
const TAKING_OUT =
  "It will no longer be in every briefing, unless it is said again. The message stays, and is still quoted where it " +
  "bears on the situation.";

/** It is about one user, so it is left out among all scopes. Without a user it is left out while it is empty. */
export function alwaysKnownSection(name) {
  const opened = new Set();
  const list = collapsible(6, "item", opened);
  const row = (item) =>
    item.message
      ? sentenceRow(item)
      : noteRow(item, opened, { aside: canChange(item) && h("div.verdicts", lifetimeButtons(item)) });

  return (agent) => {
    if (pickedScope() === ALL_SCOPES && hasScopes()) return null;
    const variables = { agent: name, scope: namedScope(), withShared: listsShared(), first: LISTED };
    const queryState = read("always known", ALWAYS_KNOWN, variables, ["NOTES", "MESSAGES"]);
    const items = queryState.data ? itemsOf(queryState.data) : [];
    if (!items.length && !namedScope() && !queryState.error) return null;
    return section(
      { id: "known", title: "Always known", summary: items.length > 0 && number(items.length) },
      loaded(queryState, (data) => [
        items.length ? list(items, row) : nothing(),
        isCut(data) && h("p.hint.legend", `Only the first ${LISTED} of each sort are listed.`),
      ]),
      namedScope() && zoneLine(agent),
    );
  };
}

/** `kept` are the notes that standing sentences became when retention deleted their messages. */
const itemsOf = ({ pinned, vital, kept, standingSentences }) => [
  ...pinned.nodes,
  ...vital.nodes,
  ...standingSentences.map(({ text, message }) => ({
    id: `${message.id} ${text}`,
    scope: message.scope,
    text,
    message,
  })),
  ...kept.nodes.filter(({ importance }) => importance < 5),
];

const isCut = ({ pinned, vital, kept, standingSentences }) =>
  Math.max(pinned.totalCount, vital.totalCount, kept.totalCount, standingSentences.length + 1) > LISTED;

const nothing = () =>
  empty(
    h("strong", "Nothing is always known yet"),
    "Pinned notes, notes of importance 5 and what the user says about themselves stay in briefings, however old.",
  );

const sentenceRow = ({ id, text, message }) =>
  h(
    "li.note.sentence",
    { key: id },
    h("div.note-body", h("p.text", { dir: "auto" }, h("q", text)), h("div.note-foot", messageFacts(message, text))),
    canWrite() &&
      h(
        "div.verdicts",
        button("Take out…", () => takeOut(text, message)),
      ),
  );

const takeOut = (text, { id }) =>
  formDialog({
    title: "Take this sentence out?",
    action: "Take out",
    fields: () => [h("blockquote", { dir: "auto" }, text), h("p", TAKING_OUT)],
    async submit() {
      await write(REMOVE_SENTENCE, { message: id, text });
      toast("Taken out.");
    },
  });

const zoneLine = (agent) =>
  h(
    "p.hint.legend",
    `This user's days begin and end in ${scopeZone() ?? `the agent's time zone, ${agent.timeZone}`}. `,
    canWrite() && button("Change the time zone…", () => changeZone(agent), { class: "link" }),
  );

function changeZone({ name: agent, timeZone }) {
  const [scope, value] = [namedScope(), scopeZone()];
  formDialog({
    title: ["The time zone of ", h("bdi", scope)],
    action: "Save",
    fields: () => zoneField({ value, required: false, hint: `Leave it empty to use the agent's: ${timeZone}.` }),
    async submit(entered) {
      await write(UPDATE_SCOPE, { agent, scope, timeZone: entered.timeZone.trim() || null });
      toast("Time zone saved.");
    },
  });
}

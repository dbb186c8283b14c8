// The extraction of notes from an agent's messages: its switch, its backlog, and the batches that failed.

import { h } from "../core/dom.js";
import { BACKFILL_EXTRACTION, EXTRACTION, RETRY_EXTRACTION, UPDATE_AGENT } from "../core/operations.js";
import { poll, write } from "../core/queries.js";
import { conversationLink } from "../core/scope.js";
import { count, number } from "../core/format.js";
import { REFLECTORS } from "../memory/progress.js";
import { scopeName } from "../scopes/label.js";
import { button, section, table, when } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { pager } from "../ui/pager.js";
import { loaded } from "../ui/states.js";
import { attempt, toast } from "../ui/toast.js";
import { option, toggle } from "./option.js";

export function extractionSection(name) {
  const pages = pager("extraction", EXTRACTION, 5, ["MESSAGES", "SETTINGS"], (data) => data.agent.extraction.setAside);
  const retry = (batch = null) =>
    attempt(async () => {
      await write(RETRY_EXTRACTION, { agent: name, batch });
      toast("It will be tried again.");
    });

  const row = ({ id, scope, conversation, size, lastError }) => ({
    key: id,
    cells: [
      h(
        "span.line",
        h("a", { href: conversationLink(scope, conversation) }, h("bdi", conversation)),
        scope && scopeName(scope),
      ),
      number(size),
      h("bdi", lastError),
      h("span.buttons", button("Retry", retry(id))),
    ],
  });

  const progress = (agent, { backlog, lastError, pausedUntil, setAside, ...tokens }) => [
    option(`${count(backlog.waiting + (agent.reflector === "AGENT" ? backlog.held : 0), "message")} waiting`, [
      whoReads(agent),
      usage(tokens),
    ]),
    (lastError || pausedUntil) &&
      option(
        pausedUntil ? ["Paused after failures. Next try ", when(pausedUntil)] : "The last attempt failed",
        h("bdi", lastError),
        button("Retry now", retry()),
      ),
    backlog.held > 0 &&
      agent.reflector === "SERVER" &&
      option(
        `${count(backlog.held, "message")} held`,
        "They came while the server's model was not extracting, so it reads them only if you ask.",
        button("Read them…", () => backfill(name, backlog.held)),
      ),
    setAside.totalCount > 0 && [
      option(
        `${count(backlog.setAside, "message")} set aside`,
        "Each of these batches failed three times.",
        button("Retry all", retry()),
      ),
      table(["Conversation", "Messages", "Last error", ""], setAside.nodes.map(row)),
      pages.controls(setAside),
    ],
  ];

  return (agent) => {
    const queryState = pages.read({ agent: name });
    poll(queryState);
    return section(
      { id: "extraction", title: "Extraction" },
      option(
        agent.extracts ? "Notes are drawn from messages" : "No notes are drawn from messages",
        "Messages are stored and searched either way.",
        toggle("Extract notes", agent.extracts, (extracts) => write(UPDATE_AGENT, { name, extracts })),
      ),
      agent.extracts &&
        option(
          "Instructions",
          h("bdi.text", agent.extractionInstructions ?? "None. Say what is worth noting here, and what never is."),
          button("Edit instructions…", () => editInstructions(agent)),
        ),
      agent.extracts && loaded(queryState, (data) => progress(agent, data.agent.extraction)),
    );
  };
}

const whoReads = ({ reflector }) => [
  `${REFLECTORS[reflector]} reads a conversation once it has been quiet for a minute`,
  reflector === "AGENT" && [", with ", h("code", "extract"), " in Python or ", h("code", "elysium extraction run")],
  ".",
];

const usage = ({ promptTokens, completionTokens }) =>
  promptTokens > 0 &&
  ` So far the server's model took ${number(promptTokens)} tokens in, ${number(completionTokens)} out.`;

function editInstructions({ name, extractionInstructions }) {
  const props = {
    name: "extractionInstructions",
    rows: 6,
    dir: "auto",
    placeholder: "For example: Note sizes and delivery preferences. Never note anything about health.",
    hint: "They are added to the prompt of each extraction from now on. Up to 2,000 characters.",
  };
  formDialog({
    title: "Instructions for extraction",
    action: "Save",
    fields: () => field("Instructions", "textarea", props, extractionInstructions),
    async submit(entered) {
      await write(UPDATE_AGENT, { name, ...entered });
      toast("Instructions saved.");
    },
  });
}

function backfill(agent, held) {
  formDialog({
    title: `Read ${count(held, "held message")}?`,
    action: "Read them",
    fields: () => h("p", "They are sent to the server's model, which costs tokens."),
    submit: () => write(BACKFILL_EXTRACTION, { agent }),
  });
}

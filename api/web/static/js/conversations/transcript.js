// The messages of one conversation, each with the notes that were drawn from it.
// It shows the end, or a window around one message, so a conversation of any length costs the same.

import { h } from "../core/dom.js";
import { ERASE_CONVERSATION, TRANSCRIPT } from "../core/operations.js";
import { forget, read, write } from "../core/queries.js";
import { conversationsPath, go, parameter } from "../core/router.js";
import { inScope, noteLink } from "../core/scope.js";
import { canErase } from "../core/session.js";
import { full } from "../core/time.js";
import { count, excerpt, title } from "../core/format.js";
import { kindLabel, statusBadge } from "../memory/note-row.js";
import { scopeLabel } from "../scopes/label.js";
import { button, iconButton, section } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { speakerOf } from "./message.js";

const EACH_SIDE = 30;
const LONG_MESSAGE = 1200;

export function transcriptSection(agent, { scope, name: conversation }) {
  const expanded = new Set();
  // The message that a link pointed to, and the one that the window is around. Null stands for the end.
  let linked;
  let middle;
  forget("transcript");

  function row(message, anchor) {
    const { id, role, speaker, createdAt, notes } = message;
    return h(
      "li.message",
      { key: id, class: role.toLowerCase(), "aria-current": id === linked ? "true" : null },
      id === anchor && h("span", { mounted: (mark) => mark.scrollIntoView({ block: "center" }) }),
      h(
        "p.facts",
        h("b", h("bdi", speakerOf(message))),
        speaker && role !== "USER" && h("span", title(role)),
        h("time", { datetime: createdAt }, full(createdAt)),
      ),
      body(message, expanded),
      notes.length > 0 && h("ul.drawn", { "aria-label": "Notes drawn from this message" }, notes.map(drawnNote)),
    );
  }

  function messages({ earlier, later }, anchor) {
    const shown = [...earlier.nodes.toReversed(), ...(later?.nodes.filter(({ id }) => id !== anchor) ?? [])];
    if (!shown.length) return empty(h("strong", "No such conversation"), "It may have been erased.");
    const more = (label, { id }) =>
      h(
        "div.more",
        { key: label },
        button(label, () => (middle = id), { class: "quiet" }),
      );
    return [
      anchor === linked && linked && !shown.some(({ id }) => id === linked) && h("p.notice", "That message is gone."),
      earlier.pageInfo.hasNextPage && more("Earlier messages", shown[0]),
      h(
        "ol.messages",
        shown.map((message) => row(message, anchor)),
      ),
      later?.pageInfo.hasNextPage && more("Later messages", shown.at(-1)),
    ];
  }

  function erase(total) {
    const explanation = [
      h("p", `This erases ${count(total, "message")} of `, h("b", h("bdi", conversation)), " for good."),
      h("p", "The notes that were drawn from nothing else go too, and what they had superseded is restored."),
    ];
    confirm("Erase this conversation?", "Erase for good", explanation, async () => {
      await write(ERASE_CONVERSATION, { agent, scope, conversation });
      go(inScope(conversationsPath(agent)));
      toast("Erased.");
    });
  }

  return () => {
    if (linked !== parameter("message")) linked = middle = parameter("message");
    const variables = { agent, scope, conversation, at: middle, atEnd: !middle, first: EACH_SIDE };
    const queryState = read("transcript", TRANSCRIPT, variables, ["MESSAGES", "NOTES"]);
    const total = queryState.data?.all.totalCount;
    return section(
      {
        id: "transcript",
        title: h("bdi", conversation),
        summary: total > 0 && h("span.facts", scopeLabel({ scope }), h("span", count(total, "message"))),
        tools: total > 0 && canErase() && iconButton("erase", "Erase conversation", () => erase(total)),
      },
      loaded(queryState, (data) => messages(data, queryState.variables.at)),
    );
  };
}

function body({ id, text }, expanded) {
  if (!text.trim()) return h("p.hint", "No text, as for a tool call.");
  const start = excerpt(text, LONG_MESSAGE);
  const open = expanded.has(id);
  const toggle = () => expanded.delete(id) || expanded.add(id);
  return [
    h("p.text", { dir: "auto" }, open ? text : start),
    start !== text && button(open ? "Show less" : "Show all", toggle, { class: "link", "aria-expanded": open }),
  ];
}

const drawnNote = (note) =>
  h(
    "li",
    { key: note.id },
    h(
      "a",
      { href: noteLink(note), title: "A note drawn from this message" },
      icon("drawn"),
      kindLabel(note),
      h("bdi", excerpt(note.text, 160)),
      statusBadge(note),
    ),
  );

// The messages of one conversation, each with the notes that were drawn from it.
// It shows a window around one message, so a conversation of any length costs the same.

import { h } from "../core/dom.js";
import { TRANSCRIPT } from "../core/operations.js";
import { forget, read } from "../core/queries.js";
import { parameter } from "../core/router.js";
import { noteLink } from "../core/scope.js";
import { full } from "../core/time.js";
import { count, excerpt, title } from "../core/format.js";
import { eraseConversationButton, eraseMessageButton } from "../erasing/sources.js";
import { kindLabel, statusBadge } from "../memory/note-row.js";
import { shownTo } from "../memory/shown.js";
import { audience, scopeLabel } from "../scopes/label.js";
import { button, disclosure, section } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/states.js";
import { messageBadges, speakerOf } from "./message.js";

const EACH_SIDE = 30;
const LONG_MESSAGE = 1200;

export function transcriptSection(agent, { scope, name: conversation }) {
  const expanded = new Set();
  // The message that a link pointed to.
  let linked;
  // The window is around the message `id`. For the end that is null at first, and then the message that was last, so
  // that new ones are added below and move nothing. Each jump has a `key` of its own, and scrolls once.
  let middle = { key: 0 };
  const jump = (id) => (middle = { id, toEnd: !id, key: middle.key + 1 });
  forget("transcript");

  /** `next` is the message after it. What a turn was shown is offered below its last message. */
  function row(message, next, anchor) {
    const { id, role, speaker, createdAt, notes, settled, thought, toolCall, withdrawn } = message;
    const links = [
      ...notes.map((note) => noteChip(note, "drawn", "A note drawn from this message")),
      ...settled.map((note) => noteChip(note, "check", "A promise that this message settled", "Settled")),
    ];
    return h(
      "li.message",
      {
        key: id,
        class: `${role.toLowerCase()} ${withdrawn ? "withdrawn" : ""}`,
        "aria-current": id === linked ? "true" : null,
      },
      id === anchor && h("span", { key: middle.key, mounted: (mark) => reveal(mark.parentElement, middle.toEnd) }),
      h(
        "p.facts",
        h("b", h("bdi", speakerOf(message))),
        (speaker || toolCall) && role !== "USER" && h("span", title(role)),
        messageBadges(message),
        h("time", { datetime: createdAt }, full(createdAt)),
        eraseMessageButton(message),
      ),
      toolCall?.input && h("div.call", folded(`input ${id}`, toolCall.input, expanded)),
      body(message, expanded, id === linked && parameter("part")),
      withdrawn && h("p.hint", "It was edited, regenerated or taken back, and is not searched or quoted."),
      links.length > 0 && h("ul.drawn", { "aria-label": "Notes that this message made or settled" }, links),
      thought &&
        next?.thought?.id !== thought.id &&
        disclosure(expanded, `shown ${thought.id}`, "Why did it say that?", () => shownTo(thought.id)),
    );
  }

  function messages({ earlier, later }, { at }) {
    const shown = [...earlier.nodes.toReversed(), ...(later?.nodes.filter(({ id }) => id !== at) ?? [])];
    if (!shown.length) return empty(h("strong", "No such conversation"), "It may have been erased.");
    const more = (label, { id }) =>
      h(
        "div.more",
        { key: label },
        button(label, () => jump(id), { class: "quiet" }),
      );
    const anchor = (at === middle.id || (middle.toEnd && !at)) && middle.id;
    return [
      at === linked && linked && !shown.some(({ id }) => id === linked) && h("p.notice", "That message is gone."),
      h(
        "div.pane",
        { tabindex: 0, role: "group", "aria-label": "Messages" },
        earlier.pageInfo.hasNextPage && more("Earlier messages", shown[0]),
        h(
          "ol.messages",
          shown.map((message, place) => row(message, shown[place + 1], anchor)),
        ),
        later?.pageInfo.hasNextPage && more("Later messages", shown.at(-1)),
      ),
    ];
  }

  const readWindow = () => {
    const variables = { agent, scope, conversation, at: middle.id, atEnd: !middle.id, first: EACH_SIDE };
    return read("transcript", TRANSCRIPT, variables, ["MESSAGES", "NOTES"]);
  };

  return () => {
    if (linked !== parameter("message")) {
      linked = parameter("message");
      expanded.add(linked);
      jump(linked);
    }
    const queryState = readWindow();
    const { data, variables } = queryState;
    if (!middle.id && data && !variables.at && data.earlier.nodes.length) {
      middle.id = data.earlier.nodes[0].id;
      readWindow();
    }
    const total = data?.all.totalCount;
    return section(
      {
        id: "transcript",
        title: h("bdi", conversation),
        summary: total > 0 && h("span.facts", scopeLabel({ scope }), h("span", count(total, "message"))),
        tools: total > 0 && [
          button("Start", () => jump(data.all.nodes[0].id), { class: "quiet" }),
          button("End", () => jump(null), { class: "quiet" }),
          eraseConversationButton(agent, scope, conversation, data.all.nodes[0].id),
        ],
      },
      loaded(queryState, () => messages(data, variables)),
    );
  };
}

/** Scrolls the transcript, and not the page, to its end or to a message and its marked passage. */
function reveal(message, toEnd) {
  const pane = message.closest(".pane");
  const target = message.querySelector("mark") ?? message;
  const offset = target.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  pane.scrollTop = toEnd ? pane.scrollHeight : pane.scrollTop + offset - pane.clientHeight / 3;
}

function body({ id, role, text, toolCall }, expanded, part) {
  if (text.trim()) return folded(id, text, expanded, part);
  if (toolCall) return h("p.hint", "No output.");
  return h("p.hint", `No text. It may be ${role === "ASSISTANT" ? "a tool call, " : ""}an image or a file.`);
}

/** A long text shows only its start until `key` is in `expanded`. `part` is a range to mark, such as "120-440". */
function folded(key, text, expanded, part) {
  const start = excerpt(text, LONG_MESSAGE);
  const open = expanded.has(key);
  const shown = open ? text : start;
  const [from, to] = part ? part.split("-").map(Number) : [];
  const marked = from < to && [shown.slice(0, from), h("mark", shown.slice(from, to)), shown.slice(to)];
  const toggle = () => expanded.delete(key) || expanded.add(key);
  return [
    h("p.text", { dir: "auto" }, marked || shown),
    start !== text && button(open ? "Show less" : "Show all", toggle, { class: "link", "aria-expanded": open }),
  ];
}

const noteChip = (note, iconName, title, relation) =>
  h(
    "li",
    { key: `${iconName} ${note.id}` },
    h(
      "a",
      { href: noteLink(note), title },
      icon(iconName),
      relation ? h("b", relation) : kindLabel(note),
      h("bdi", excerpt(note.text, 160)),
      statusBadge(note),
      audience(note),
    ),
  );

// "Conversations": the list, and beside it one transcript. A phone shows one or the other.

import { h } from "../core/dom.js";
import { CONVERSATIONS } from "../core/operations.js";
import { conversationsPath, parameter } from "../core/router.js";
import { conversationLink, inScope, namedScope, scopeArguments } from "../core/scope.js";
import { count, excerpt, number } from "../core/format.js";
import { scopeName } from "../scopes/label.js";
import { section, when } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";
import { transcriptSection } from "./transcript.js";

const identity = ({ scope, name }) => JSON.stringify([scope, name]);

export function conversationsView(agent) {
  const pages = pager("conversations", CONVERSATIONS, 15, ["MESSAGES"], (data) => data.conversations);
  // The conversation that is shown until one is chosen. It stays when another becomes the latest.
  let latest = null;
  let transcript = null;

  // A phone hides the transcript until it is chosen, and a hidden one cannot be scrolled, so choosing starts it afresh.
  function drawTranscript(conversation, isChosen) {
    const key = `${identity(conversation)} ${isChosen}`;
    if (transcript?.key !== key) transcript = { key, draw: transcriptSection(agent, conversation) };
    return transcript.draw();
  }

  function draw() {
    const queryState = pages.read({ agent, ...scopeArguments() });
    const listed = queryState.data?.conversations;
    const name = parameter("conversation");
    const chosen = name && { name, scope: namedScope() ?? parameter("of") };
    if (chosen || !listed?.nodes.some((one) => latest && identity(one) === identity(latest))) latest = listed?.nodes[0];
    const shown = chosen || latest;
    if (!shown) return h("div.card", loaded(queryState, noConversations));
    return h(
      "div.conversations",
      { class: chosen && "chosen" },
      section(
        { id: "conversations", title: "Latest first", summary: listed && number(listed.totalCount) },
        loaded(queryState, () => [
          h(
            "ol",
            listed.nodes.map((one) => entry(one, identity(one) === identity(shown))),
          ),
          pages.controls(listed),
        ]),
      ),
      h("a.button.link.back", { href: inScope(conversationsPath(agent)) }, icon("back"), "All conversations"),
      drawTranscript(shown, Boolean(chosen)),
    );
  }

  return { heading: "Conversations", tab: "Conversations", scoped: true, draw };
}

const entry = ({ name, scope, messageCount, lastActiveAt, lastMessage }, isShown) =>
  h(
    "li",
    { key: identity({ scope, name }) },
    h(
      "a.conversation",
      { href: conversationLink(scope, name), "aria-current": isShown ? "true" : null },
      h("bdi", name),
      lastMessage && h("span.preview", { dir: "auto" }, excerpt(lastMessage.text)),
      h(
        "span.facts",
        scope !== namedScope() && scopeName(scope),
        h("span", count(messageCount, "message")),
        when(lastActiveAt),
      ),
    ),
  );

const noConversations = () =>
  empty(
    h("strong", "No conversations yet"),
    "Chats that the agent sends with ",
    h("code", "add_messages"),
    " appear here, with the notes that were drawn from them.",
  );

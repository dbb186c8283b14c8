// A message outside its conversation: among search results, or as the source of a note.

import { h } from "../core/dom.js";
import { messageLink } from "../core/scope.js";
import { excerpt, title } from "../core/format.js";
import { scopeLabel } from "../scopes/label.js";
import { when } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

export const speakerOf = ({ speaker, role }) => speaker ?? title(role);

/** `query` is the search that found it, if one did. */
export const messageFacts = (message, query) =>
  h(
    "p.facts",
    h("b", h("bdi", speakerOf(message))),
    when(message.createdAt),
    h(
      "a.to-conversation",
      { href: messageLink(message, query) },
      icon("chat"),
      h("span.visually-hidden", "In "),
      h("bdi", excerpt(message.conversation, 60)),
    ),
    scopeLabel(message),
  );

export const quotedMessages = (messages) =>
  h(
    "ul.experience",
    messages.map((message) =>
      h("li", { key: message.id }, messageFacts(message), h("blockquote", { dir: "auto" }, excerpt(message.text, 400))),
    ),
  );

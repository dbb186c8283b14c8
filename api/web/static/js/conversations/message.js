// A message outside its conversation: among search results, or as the source of a note.

import { h } from "../core/dom.js";
import { messageLink } from "../core/scope.js";
import { excerpt, title } from "../core/format.js";
import { scopeLabel } from "../scopes/label.js";
import { badge, when } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

export const speakerOf = ({ speaker, role, toolCall }) => toolCall?.tool ?? speaker ?? title(role);

export const messageBadges = ({ toolCall, withdrawn }) => [
  toolCall?.failed && badge("Failed", "bad"),
  withdrawn && badge("Withdrawn", "warn"),
];

/** Its link opens the conversation at `passage`, if that is given. */
export const messageFacts = (message, passage) =>
  h(
    "p.facts",
    h("b", h("bdi", speakerOf(message))),
    messageBadges(message),
    when(message.createdAt),
    h(
      "a.to-conversation",
      { href: messageLink(message, passage) },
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

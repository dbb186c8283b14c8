// Erasing a conversation, a message, an experience or a pitfall, after the server has said what would go with it.

import { h } from "../core/dom.js";
import {
  ERASE_CONVERSATION,
  ERASE_EXPERIENCE,
  ERASE_MESSAGE,
  ERASE_PITFALL,
  ERASURE_PREVIEW,
} from "../core/operations.js";
import { write } from "../core/queries.js";
import { conversationsPath, go } from "../core/router.js";
import { inScope } from "../core/scope.js";
import { canErase, sessionRequest } from "../core/session.js";
import { count, excerpt, number, title } from "../core/format.js";
import { iconButton } from "../ui/controls.js";
import { attempt, toast } from "../ui/toast.js";
import { confirmErasure, listing, noteLine, whose } from "./dialog.js";

/** `target` is the variables of both the preview and `operation`. `describe` gets the preview. */
function eraseButton(noun, operation, target, describe, done = () => {}) {
  const ask = attempt(async () => {
    const { erasurePreview: preview } = await sessionRequest(ERASURE_PREVIEW, target);
    const explain = () => [describe(preview), consequences(preview, target)];
    confirmErasure(`Erase this ${noun}?`, explain, async () => {
      await write(operation, target);
      done();
      toast("Erased.");
    });
  });
  return canErase() && iconButton("erase", `Erase ${noun}`, ask);
}

/** `conversationOf` is the id of one of its messages. */
export function eraseConversationButton(agent, scope, conversation, conversationOf) {
  const describe = ({ messageCount }) =>
    h("p", `This erases ${count(messageCount, "message")}`, whose(scope), " in ", h("b", h("bdi", conversation)), ".");
  const leave = () => go(inScope(conversationsPath(agent)));
  const target = { agent, scope, conversation, conversationOf };
  return eraseButton("conversation", ERASE_CONVERSATION, target, describe, leave);
}

const quoted = (noun, { text, scope }) => [
  h("p", `This erases one ${noun}`, whose(scope), "."),
  text.trim() && h("blockquote", { dir: "auto" }, excerpt(text, 300)),
];

export const eraseMessageButton = (message) =>
  eraseButton("message", ERASE_MESSAGE, { message: message.id }, () => quoted("message", message));

export const eraseExperienceButton = (item) =>
  eraseButton("experience", ERASE_EXPERIENCE, { experience: item.id }, () => quoted(item.kind.toLowerCase(), item));

export function erasePitfallButton({ id, scope, scopes, action, error }) {
  const describe = () => [
    quoted("pitfall", { scope, text: `${action}: ${error}` }),
    h("p", "The messages of its calls stay.", scopes > 1 && " So does the same pitfall in other scopes."),
  ];
  return eraseButton("pitfall", ERASE_PITFALL, { pitfall: id }, describe);
}

function consequences({ notes, noteCount, experience, experienceCount, resultCount, restored }, target) {
  const list = (heading, lines, total) =>
    total > 0 &&
    listing(heading, h("ul", lines), total > lines.length && h("p.hint", `and ${number(total - lines.length)} more`));
  const thoughts = experience.map(({ id, kind, text }) =>
    h("li", { key: id }, h("p.facts", title(kind)), h("bdi", excerpt(text, 200))),
  );
  const parts = [
    list("Also erased, because it is their only source", notes.map(noteLine), noteCount),
    !target.experience && list("Also erased: the experience that was made of it", thoughts, experienceCount),
    experience.some(({ kind }) => kind === "MOVE") &&
      (target.message || target.conversationOf) &&
      h("p", "Its failed calls stop counting toward any pitfall, and a pitfall that has no other failure goes too."),
    resultCount > 0 && h("p", `The result of ${count(resultCount, "thought")} repeats it, and is cleared.`),
    list("Restored, because what superseded them is erased", restored.map(noteLine), restored.length),
  ];
  return parts.some(Boolean) ? parts : h("p", "No note or lesson that you can see goes with it.");
}

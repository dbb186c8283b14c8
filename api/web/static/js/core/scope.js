// The scope that the page is looking at, and the links that stay within it.

import { cached } from "./queries.js";
import { address, agentPath, amended, conversationsPath, parameter, parameterList, route } from "./router.js";
import { session } from "./session.js";

export const ALL_SCOPES = null;
export const NO_SCOPE = "";

/** A scope's name, `NO_SCOPE` or `ALL_SCOPES`. A bound key has no choice. */
export const pickedScope = () => session.viewer.scope ?? parameter("scope");

/** The `scope` argument of a write or a briefing. Null stands for no scope. */
export const namedScope = () => pickedScope() || null;

/** The `scope` and `allScopes` arguments of a list or a search. */
export const scopeArguments = () => ({ scope: namedScope(), allScopes: pickedScope() === ALL_SCOPES });

/** A user's few notes would be lost among the shared ones, so a scope's lists leave those out until they are asked for. */
export const listsShared = () => !namedScope() || parameter("shared") !== null;

export const listed = (notes) => notes.filter((note) => note.scope || listsShared());

/** The agent whose page this is. `agentFrame` reads it before it draws a view. */
export const shownAgent = () => cached("agent")?.agent;

/** Without scopes, shared and private come to the same. */
export const hasScopes = () => Boolean(shownAgent()?.scopes.nodes.length || namedScope());

/** The time zone that the picked scope has for itself, if any. */
export const scopeZone = () => shownAgent()?.alike.nodes.find(({ name }) => name === namedScope())?.timeZone;

export const inScope = (path, values = {}) => address(path, { scope: parameter("scope"), ...values });

const agentName = () => route(location.pathname).agent;

/** The same view of another scope. It keeps a search, and drops what belongs to the scope that is left. */
export const scopeLink = (scope) =>
  amended({ scope, shared: null, note: null, conversation: null, of: null, message: null, part: null, review: null });

export const noteLink = ({ id }) => inScope(agentPath(agentName()), { note: id });

export const tagLink = (tag) => amended({ tag: [...new Set([...parameterList("tag"), tag])], note: null });

/** Among all scopes, `of` names the conversation's. Any other choice of scope gives way to the conversation's own. */
export function conversationLink(scope, conversation, values = {}) {
  const owner = pickedScope() === ALL_SCOPES ? { of: scope } : { scope: scope ?? NO_SCOPE };
  return inScope(conversationsPath(agentName()), { conversation, ...owner, ...values });
}

/** `passage` is brought into view. The address holds only where it is in the text. */
export function messageLink({ scope, conversation, id, text }, passage) {
  const start = passage && passage !== text ? text.indexOf(passage) : -1;
  const part = start < 0 ? null : `${start}-${start + passage.length}`;
  return conversationLink(scope, conversation, { message: id, part });
}

/** `review` is "waiting" for the lessons that wait to be shared, or else ids with dots between them. */
export const reviewLink = (review) => address(agentPath(agentName()), { review });

export const memoryLink = () => inScope(agentPath(agentName()));

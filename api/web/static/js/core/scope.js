// The scope that the page is looking at, and the links that stay within it.

import { address, agentPath, amended, conversationsPath, parameter, parameterList, route } from "./router.js";
import { session } from "./session.js";

export const ALL_SCOPES = null;
export const SHARED = "";

/** A scope's name, `SHARED` or `ALL_SCOPES`. A bound key has no choice. */
export const pickedScope = () => session.viewer.scope ?? parameter("scope");

/** The `scope` argument of a write or a briefing. Null stands for what is shared. */
export const namedScope = () => pickedScope() || null;

/** The `scope` and `allScopes` arguments of a list or a search. */
export const scopeArguments = () => ({ scope: namedScope(), allScopes: pickedScope() === ALL_SCOPES });

/** A user's few notes would be lost among the shared ones, so a scope's lists leave those out until they are asked for. */
export const listsShared = () => !namedScope() || parameter("shared") !== null;

export const listed = (notes) => notes.filter((note) => note.scope || listsShared());

export const hasScopes = (agent) => agent.scopes.nodes.length > 0;

export const inScope = (path, values = {}) => address(path, { scope: parameter("scope"), ...values });

const agentName = () => route(location.pathname).agent;

/** The same view of another scope. It keeps a search, and drops what belongs to the scope that is left. */
export const scopeLink = (scope) =>
  amended({ scope, shared: null, note: null, conversation: null, of: null, message: null });

export const noteLink = ({ id }) => inScope(agentPath(agentName()), { note: id });

export const tagLink = (tag) => amended({ tag: [...new Set([...parameterList("tag"), tag])], note: null });

/** `of` names the conversation's scope, where that is not the picked one. */
export const conversationLink = (scope, conversation, message = null) =>
  inScope(conversationsPath(agentName()), { conversation, of: scope === namedScope() ? null : scope, message });

export const messageLink = ({ scope, conversation, id }) => conversationLink(scope, conversation, id);

// Who is signed in.

import { request } from "./api.js";
import { forgetKey, isSignedOut, keyInLink, storedKey, storeKey, takeKeyFromAddress } from "./key.js";
import { VIEWER } from "./operations.js";

const RETRY_MS = 2000;

/** `viewer` is null until the server has accepted `key`. `problem` says why it has not. */
export const session = { key: null, viewer: null, problem: null };

export const isOperator = () => session.viewer.role === "OPERATOR";
export const canWrite = () => session.viewer.role !== "READER";
export const canErase = () => session.viewer.mayErase;
export const isBound = () => session.viewer.scope !== null;
/** A key that is bound to a scope changes no shared note and no lesson. */
export const canChange = ({ scope, kind }) => canWrite() && !(isBound() && (!scope || kind === "LESSON"));

let onChange;

/** Signs in with the key in the address or in storage. `listener` is called whenever `session` has changed. */
export function startSession(listener) {
  onChange = listener;
  const signInFromAddress = () => {
    const key = takeKeyFromAddress();
    if (key) signIn(key);
  };
  // A tab that returns from the back-forward cache has missed the storage events of its absence.
  for (const type of ["storage", "pageshow"]) {
    addEventListener(type, () => session.viewer && isSignedOut(session.viewer.id) && signOut());
  }
  addEventListener("hashchange", signInFromAddress);
  signInFromAddress();
  if (!session.key && storedKey()) verify(storedKey(), { stored: true });
}

/** Takes a key or a sign-in link, as it was pasted. */
export const signIn = (text) => verify(keyInLink(text) ?? text.trim(), { stored: false });

async function verify(key, { stored }) {
  Object.assign(session, { key, viewer: null });
  onChange();
  try {
    const { viewer } = await request(key, VIEWER);
    if (session.key !== key) return;
    if (stored && isSignedOut(viewer.id)) return signOut();
    storeKey(key, viewer.id);
    Object.assign(session, { viewer, problem: null });
  } catch (error) {
    if (session.key !== key) return;
    if (!error.transient) return signOut(error.message);
    session.problem = error.message;
    setTimeout(() => session.key === key && !session.viewer && verify(key, { stored }), RETRY_MS);
  }
  onChange();
}

export function signOut(problem = null) {
  forgetKey(session.key, session.viewer?.id);
  Object.assign(session, { key: null, viewer: null, problem });
  onChange();
}

/** A request with the session's key. A key that has stopped working ends the session. */
export async function sessionRequest(operation, variables) {
  const { key } = session;
  try {
    return await request(key, operation, variables);
  } catch (error) {
    if (error.code === "UNAUTHENTICATED" && key && session.key === key) signOut(error.message);
    throw error;
  }
}

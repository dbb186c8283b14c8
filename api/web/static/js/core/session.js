// Who is signed in.

import { request } from "./api.js";
import { redraw } from "./dom.js";
import { forgetKey, storeKey } from "./key.js";
import { VIEWER } from "./operations.js";

const RETRY_MS = 2000;

/** `viewer` is null until the server has accepted `key`. `problem` says why it has not. */
export const session = { key: null, viewer: null, problem: null };

export const isOperator = () => session.viewer.role === "OPERATOR";
export const canWrite = () => session.viewer.role !== "READER";

export async function signIn(key) {
  Object.assign(session, { key, viewer: null });
  redraw();
  try {
    const { viewer } = await request(key, VIEWER);
    if (session.key !== key) return;
    storeKey(key);
    Object.assign(session, { viewer, problem: null });
  } catch (error) {
    if (session.key !== key) return;
    if (!error.transient) return signOut(error.message);
    session.problem = error.message;
    setTimeout(() => session.key === key && !session.viewer && signIn(key), RETRY_MS);
  }
  redraw();
}

export function signOut(problem = null) {
  forgetKey(session.key);
  Object.assign(session, { key: null, viewer: null, problem });
  redraw();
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

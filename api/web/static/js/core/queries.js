// The query cache. A view requests its data while it is drawn, and is redrawn when the data arrives.

import { redraw } from "./dom.js";
import { sessionRequest } from "./session.js";

const POLL_SECONDS = 4;
const cache = new Map();

/**
 * Returns `{ data, error, busy, variables }`, and reads again when the variables differ or one of `areas` has changed.
 * The last answer stays until the next. A query has one request at a time, so answers cannot overtake each other and
 * fast typing costs no more than the server can take. A costly query waits `restSeconds` before it follows a change.
 */
export function read(name, operation, variables, areas, restSeconds = 0) {
  if (!cache.has(name)) cache.set(name, { areas, restSeconds, data: null, error: null, busy: false });
  const queryState = cache.get(name);
  const wanted = JSON.stringify(variables);
  if (!queryState.busy && queryState.requested !== wanted) {
    queryState.requested = wanted;
    load(queryState, operation, variables);
  }
  return queryState;
}

async function load(queryState, operation, variables) {
  queryState.busy = true;
  queryState.restsUntil = performance.now() + queryState.restSeconds * 1000;
  clearTimeout(queryState.timer);
  queryState.timer = null;
  try {
    Object.assign(queryState, { data: await sessionRequest(operation, variables), error: null, variables });
  } catch (error) {
    queryState.error = error;
    // During an outage the last result stays on screen, unless it was for other variables.
    if (!error.transient || JSON.stringify(queryState.variables) !== JSON.stringify(variables)) queryState.data = null;
    if (error.transient) poll(queryState, error.retryAfter);
  }
  queryState.busy = false;
  redraw();
}

export function refetch(queryState) {
  queryState.requested = null;
  redraw();
}

/** For data that has no change event. A view calls this while it is drawn, so polling stops with the view. */
export function poll(queryState, seconds = POLL_SECONDS) {
  queryState.timer ??= setTimeout(() => refetch(queryState), seconds * 1000);
}

/** Refetches the queries of these areas, or all queries if `areas` is omitted. */
export function changed(areas) {
  for (const queryState of cache.values()) {
    if (areas && !queryState.areas.some((area) => areas.includes(area))) continue;
    const rest = queryState.restsUntil - performance.now();
    if (rest > 0 && !queryState.error) poll(queryState, rest / 1000);
    else refetch(queryState);
  }
}

/** The last answer to a query that another view reads. */
export const cached = (name) => cache.get(name)?.data;

export const forget = (name) => cache.delete(name);
export const forgetAll = () => cache.clear();

/** Runs a mutation, then refetches without waiting for an event. That also shows the cause of a conflict. */
export async function write(operation, variables) {
  try {
    return await sessionRequest(operation, variables);
  } finally {
    changed();
  }
}

const idempotencyKeys = new Map();

/**
 * Like `write`, but every try at one `action` has the same idempotency key, so a lost answer cannot double it.
 * `arrived` is the error for when an earlier try, with other variables, turns out to have been stored.
 */
export async function writeOnce(action, operation, variables, arrived) {
  // `crypto.randomUUID` exists only under HTTPS.
  if (!idempotencyKeys.has(action)) idempotencyKeys.set(action, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  try {
    const data = await write(operation, { ...variables, idempotencyKey: idempotencyKeys.get(action) });
    idempotencyKeys.delete(action);
    return data;
  } catch (error) {
    if (error.field !== "idempotencyKey") throw error;
    idempotencyKeys.delete(action);
    throw arrived ? new Error(arrived) : error;
  }
}

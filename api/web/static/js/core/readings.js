// What the page has read from the server. A view asks for its data as it is drawn, and is drawn again when it comes.

import { redraw } from "./dom.js";
import { ask } from "./session.js";

const POLL_SECONDS = 4;
const readings = new Map();

/**
 * Returns `{ data, error, busy, variables }`, and reads again when the variables differ or one of `areas` has changed.
 * The last answer stays until the next. A reading has one request at a time, so answers cannot overtake each other and
 * fast typing costs no more than the server can take.
 */
export function read(name, operation, variables, areas) {
  if (!readings.has(name)) readings.set(name, { areas, data: null, error: null, busy: false });
  const reading = readings.get(name);
  const wanted = JSON.stringify(variables);
  if (!reading.busy && reading.asked !== wanted) {
    reading.asked = wanted;
    load(reading, operation, variables);
  }
  return reading;
}

async function load(reading, operation, variables) {
  reading.busy = true;
  clearTimeout(reading.timer);
  reading.timer = null;
  try {
    Object.assign(reading, { data: await ask(operation, variables), error: null, variables });
  } catch (error) {
    reading.error = error;
    // Through an outage the last answer is still worth showing, unless it answers another question.
    if (!error.passing || JSON.stringify(reading.variables) !== JSON.stringify(variables)) reading.data = null;
    if (error.passing) poll(reading, error.retryAfter);
  }
  reading.busy = false;
  redraw();
}

export function readAgain(reading) {
  reading.asked = null;
  redraw();
}

/** For what no event tells of. A view calls it as it is drawn, so polling ends when the view goes. */
export function poll(reading, seconds = POLL_SECONDS) {
  reading.timer ??= setTimeout(() => readAgain(reading), seconds * 1000);
}

/** Without `areas`: everything. */
export function changed(areas) {
  for (const reading of readings.values()) {
    if (!areas || reading.areas.some((area) => areas.includes(area))) readAgain(reading);
  }
}

export const forget = (name) => readings.delete(name);
export const forgetAll = () => readings.clear();

/** Runs a mutation. Its effect shows without waiting for word from the socket, as does whatever made it fail. */
export async function write(operation, variables) {
  try {
    return await ask(operation, variables);
  } finally {
    changed();
  }
}

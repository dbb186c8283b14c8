/**
 * Telling which messages of a list are new, when they have no ids.
 *
 * A message's id is its position in the transcript and the digest of its content. This follows
 * `_conversations/transcripts.py` of the Python client, which explains the rules.
 */

import type { Entry } from "./shapes.js";

const DERIVED = /^(\d+):[0-9a-f]{16}$/;
const SYSTEM = "system:";

/** The external ids at both ends of a conversation, the oldest first, and how many messages it has. */
export interface Stored {
  opening: (string | null)[];
  ending: (string | null)[];
  total: number;
}

/** The ids of a provider's replies are not used alone, as a reply often returns without its id in the next turn. */
export function hasOwnIds(entries: Entry[]): boolean {
  const own = entries.filter(isSpoken).map((entry) => entry.ownId);
  return own.every(Boolean) && new Set(own).size === own.length;
}

export function hasManyTurns(entries: Entry[]): boolean {
  return entries.filter((entry) => entry.input.role === "USER").length > 1;
}

export function idsOf(entries: Entry[], start = 0): string[] {
  const own = hasOwnIds(entries);
  let position = start;
  return entries.map((entry) => {
    if (own && entry.ownId) return entry.ownId;
    return isSpoken(entry) ? `${position++}:${entry.digest}` : SYSTEM + entry.digest;
  });
}

/** The id of each entry that may be new, and `undefined` for each of the others. */
export function unsent(entries: Entry[], stored: Stored): (string | undefined)[] {
  const positions = new Map<string, number>();
  for (const id of spokenIds(stored.ending)) {
    const position = positionOf(id);
    if (position !== null) positions.set(id, position);
  }
  const ids = idsOf(entries, startOf(entries.filter(isSpoken), stored, positions));
  const reached = ids.reduce((last, id) => Math.max(last, positions.get(id) ?? -1), -1);
  const taken = new Set(positions.values());
  return ids.map((id) => {
    const position = positionOf(id);
    // Before a message that is stored, an empty position is that of an erased message, which is to stay erased.
    const isNew = !stored.ending.includes(id) && (position === null || position > reached || taken.has(position));
    return isNew ? id : undefined;
  });
}

/** The position of the list's first message. */
function startOf(spoken: Entry[], stored: Stored, positions: Map<string, number>): number {
  const whole = idsOf(spoken);
  const opening = spokenIds(stored.opening);
  const last = spokenIds(stored.ending).at(-1) ?? "";
  const opensAlike = whole.length > 1 && whole[0] === opening[0] && whole[1] === opening[1];
  if (whole.includes(last) && (opensAlike || hasManyTurns(spoken))) return 0;
  const starts = windowStarts(spoken, positions, last);
  const overlap = (start: number) => idsOf(spoken, start).filter((id) => positions.has(id)).length;
  if (starts.length) return starts.reduce((best, start) => (overlap(start) > overlap(best) ? start : best));
  // The transcript was edited, or a reply was generated again.
  if (opensAlike && hasManyTurns(spoken)) return 0;
  if (positions.size) return Math.max(...positions.values()) + 1;
  return stored.ending.length === stored.total ? 0 : stored.total + 1;
}

/** Where the list could start, if it holds the last stored message after the one before that, and goes on. */
function windowStarts(spoken: Entry[], positions: Map<string, number>, last: string): number[] {
  const at = positions.get(last) ?? -1;
  return spoken.slice(0, Math.min(at + 1, spoken.length - 1)).flatMap(({ digest }, index) => {
    const follows = index === 0 || positions.has(`${at - 1}:${spoken[index - 1]?.digest}`);
    return last === `${at}:${digest}` && follows ? [at - index] : [];
  });
}

function isSpoken(entry: Entry): boolean {
  return entry.input.role !== "SYSTEM";
}

function spokenIds(externalIds: (string | null)[]): string[] {
  return externalIds.map((id) => id ?? "").filter((id) => !id.startsWith(SYSTEM));
}

function positionOf(externalId: string): number | null {
  const found = DERIVED.exec(externalId);
  return found && Number(found[1]);
}

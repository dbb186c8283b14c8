/** Sending a transcript: digests of all its messages, and those messages that the server lacks. */

import { InvalidError } from "../errors.js";
import { type MessageInput, MessagesDocument, SaveTranscriptDocument, type TurnEnding } from "../generated.js";
import { newIdempotencyKey, type Requests } from "../requests.js";
import type { Message } from "../types.js";
import { pair } from "./calls.js";
import { digestOf, type Entry, inputOf, readItem, UnreadableItem } from "./shapes.js";

const NAME_CHARACTERS = 255;
const BATCH_MESSAGES = 1_000;
// A JSON value takes at least two characters, so this respects the server's limits on bytes and on values.
const BATCH_CHARACTERS = 490_000;

/** A message, with the index of the caller's item that it came from, and the id to store it with. */
export interface Indexed extends Entry {
  index: number;
  externalId?: string | null;
}

interface Options {
  withIds?: boolean;
  newFrom?: number | undefined;
  turn?: { thought: string | undefined; ending: TurnEnding | undefined };
}

export async function addMessages(
  requests: Requests,
  items: readonly object[],
  conversation: string,
  append: boolean,
): Promise<Message[]> {
  const entries = readAll(items);
  const own = entries.filter(({ role }) => role !== "SYSTEM").map(({ ownId }) => ownId);
  // The ids of a provider's replies are not used alone, as a reply often returns without its id in the next turn.
  const withIds = own.every(Boolean) && new Set(own).size === own.length;
  const named = entries.map((entry) => ({ ...entry, externalId: withIds ? entry.ownId : null }));
  const { stored } = await save(requests, conversation, named, { withIds, newFrom: append ? 0 : undefined });
  if (!stored.length && !withIds && entries.filter(({ role }) => role === "USER").length < 2) {
    requests.context.logger.warn("addMessages was given the same turn again. If it was said twice, set `append`.");
  }
  return stored;
}

/** Sends the digests with the last turn, and then whatever else the server lacks, in batches. */
export async function save(requests: Requests, conversation: string, entries: Indexed[], options: Options) {
  let { newFrom } = options;
  const digests = entries.map((entry) => digestOf(entry, options.withIds ?? false)).join(" ");
  const question = Math.max(
    entries.findLastIndex(({ role }) => role === "USER"),
    0,
  );
  const start = newFrom ?? Math.max(question - 1, 0);
  const prompts = [...entries.keys()].filter((at) => at < question && entries[at]?.role === "SYSTEM");
  const sentPrompts = [...prompts.slice(0, 2), ...prompts.slice(-2)];
  let wanted = [...entries.keys()].filter((at) => at >= start || sentPrompts.includes(at));
  const stored: Message[] = [];
  while (true) {
    const chosen = wanted.map((at) => entries[at] as Indexed);
    await matchCalls(requests, conversation, entries, chosen);
    const messages = firstBatch(chosen);
    // The ids of a turn's messages make a retry safe by themselves.
    const safely = options.turn ?? { idempotencyKey: newIdempotencyKey() };
    const variables = {
      conversation,
      digests,
      messages,
      indexes: wanted.slice(0, messages.length),
      newFrom,
      ...safely,
    };
    const { transcriptSave } = await requests.send(SaveTranscriptDocument, variables).catch((error: unknown) => {
      if (!(error instanceof InvalidError) || error.extensions.index === undefined) throw error;
      const index = chosen[error.extensions.index]?.index;
      const cause = error.message.replace(/^At index \d+: /, "");
      throw new InvalidError(`At index ${index}: ${cause}`, { ...error.extensions, index });
    });
    stored.push(...transcriptSave.messages);
    wanted = transcriptSave.missing;
    if (wanted[0] === undefined) return { stored, thought: transcriptSave.thought };
    if (newFrom !== undefined) newFrom = Math.max(newFrom, wanted[0]);
  }
}

/** For a caller that would otherwise hear of a bad name from the server only after its model has answered. */
export function checkName(conversation: unknown): void {
  const name = typeof conversation === "string" ? conversation : "";
  if (name.trim() && !/[\p{Cc}\p{Cs}]/u.test(name) && [...name].length <= NAME_CHARACTERS) return;
  const problem = `A conversation's name must be one line of text, of up to ${NAME_CHARACTERS} characters.`;
  throw new InvalidError(problem, { field: "conversation" });
}

export function readAll(items: readonly object[]): Indexed[] {
  if (!Array.isArray(items)) {
    throw new InvalidError("`messages` must be an array. Put a single message in one.", { field: "messages" });
  }
  return items.flatMap((item, index) => {
    try {
      return readItem(item).map((entry) => ({ ...entry, index }));
    } catch (error) {
      if (!(error instanceof UnreadableItem)) throw error;
      throw new InvalidError(`At index ${index}: the item ${error.message}`, { field: "messages", index });
    }
  });
}

/** Gives each result its call. If one of the `chosen` is left without, that may be among the last stored messages. */
async function matchCalls(requests: Requests, conversation: string, entries: Entry[], chosen: Entry[]) {
  pair(entries);
  if (!chosen.some(({ result }) => result?.call.input === null)) return;
  const { messages } = await requests.send(MessagesDocument, { conversation, newestFirst: true });
  const earlier = messages.nodes.reverse().flatMap(({ payload }) => {
    try {
      return readItem(payload);
    } catch {
      return [];
    }
  });
  pair([...earlier, ...entries]);
}

function firstBatch(entries: Indexed[]): MessageInput[] {
  const batch: MessageInput[] = [];
  let size = 0;
  for (const entry of entries) {
    const input = inputOf(entry, entry.externalId ?? null);
    size += JSON.stringify(input).length;
    if (batch.length && (batch.length === BATCH_MESSAGES || size > BATCH_CHARACTERS)) break;
    batch.push(input);
  }
  return batch;
}

/** Sending what is new in a transcript, in batches. */

import { InvalidError } from "../errors.js";
import { AddMessagesDocument, ConversationEndsDocument, type MessageInput } from "../generated.js";
import { newIdempotencyKey, type Requests } from "../requests.js";
import type { Message } from "../types.js";
import { type Entry, readItem, UnreadableItem } from "./shapes.js";
import { hasManyTurns, hasOwnIds, idsOf, type Stored, unsent } from "./transcripts.js";

const NAME_CHARACTERS = 255;
const BATCH_MESSAGES = 1_000;
// A JSON value takes at least two characters, so this respects the server's limits on bytes and on values.
const BATCH_CHARACTERS = 490_000;

/** A message, with the index of the caller's item that it came from. */
interface Indexed {
  input: MessageInput;
  index: number;
}

export async function addMessages(
  requests: Requests,
  items: readonly object[],
  conversation: string,
  append: boolean,
): Promise<Message[]> {
  const entries = readAll(items);
  const ids = await newIds(requests, entries, conversation, append);
  const messages = entries.map(({ input, index }, at) => ({ index, input: { ...input, externalId: ids[at] } }));
  const fresh = messages.filter(({ input }) => input.externalId !== undefined);
  return send(requests, conversation, fresh);
}

/** `thought` is the id of the thought that these messages make up, which is erased with them. */
export async function send(requests: Requests, conversation: string, messages: Indexed[], thought?: string) {
  const stored: Message[] = [];
  for (const batch of batches(messages)) stored.push(...(await add(requests, conversation, batch, thought)));
  return stored;
}

/** For a caller that would otherwise hear of a bad name from the server only after its model has answered. */
export function checkName(conversation: unknown): void {
  const name = typeof conversation === "string" ? conversation : "";
  if (name.trim() && !/[\p{Cc}\p{Cs}]/u.test(name) && [...name].length <= NAME_CHARACTERS) return;
  const problem = `A conversation's name must be one line of text, of up to ${NAME_CHARACTERS} characters.`;
  throw new InvalidError(problem, { field: "conversation" });
}

export function readAll(items: readonly object[]): (Entry & Indexed)[] {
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

/** For each entry, the id to store it with, `null` to store it without one, or `undefined` to leave it out. */
async function newIds(requests: Requests, entries: Entry[], conversation: string, append: boolean) {
  if (hasOwnIds(entries)) return idsOf(entries);
  if (append) return entries.map(() => null);
  const ids = unsent(entries, await storedEnds(requests, conversation));
  if (!ids.some(Boolean) && !hasManyTurns(entries)) {
    requests.context.logger.warn("addMessages was given the same turn again. If it was said twice, set `append`.");
  }
  return ids;
}

async function storedEnds(requests: Requests, conversation: string): Promise<Stored> {
  const { opening, ending } = await requests.send(ConversationEndsDocument, { conversation });
  return {
    opening: opening.nodes.map((message) => message.externalId),
    ending: ending.nodes.map((message) => message.externalId).reverse(),
    total: opening.totalCount,
  };
}

function* batches(entries: Indexed[]): Generator<Indexed[]> {
  let batch: Indexed[] = [];
  let size = 0;
  for (const entry of entries) {
    const { length } = JSON.stringify(entry.input);
    if (batch.length && (batch.length === BATCH_MESSAGES || size + length > BATCH_CHARACTERS)) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(entry);
    size += length;
  }
  if (batch.length) yield batch;
}

async function add(requests: Requests, conversation: string, batch: Indexed[], thought?: string): Promise<Message[]> {
  const messages = batch.map(({ input }) => input);
  // Ids make a retry safe by themselves.
  const idempotencyKey = messages.every((message) => message.externalId) ? null : newIdempotencyKey();
  try {
    return (await requests.send(AddMessagesDocument, { conversation, messages, thought, idempotencyKey })).messagesAdd;
  } catch (error) {
    if (!(error instanceof InvalidError) || error.extensions.index === undefined) throw error;
    const index = batch[error.extensions.index]?.index;
    const cause = error.message.replace(/^At index \d+: /, "");
    throw new InvalidError(`At index ${index}: ${cause}`, { ...error.extensions, index });
  }
}

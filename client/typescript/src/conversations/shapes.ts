/**
 * Reading the items of a transcript: those of the Vercel AI SDK, OpenAI and Anthropic, and their like.
 *
 * This follows `_conversations/shapes.py` of the Python client, and a test holds the two to the same results.
 */

import type { MessageInput, MessageRole } from "../generated.js";
import type { Json, JsonObject } from "../scalars.js";
import { storable } from "../text.js";
import { asInput, type Call, isFailure, madeIn, type Result, resultIn, resultOf } from "./calls.js";
import { digest, dumps, first, hashed, isFilled, isObject, mapValues } from "./json.js";

// The server's bounds on one message.
const MAX_TEXT = 100_000;
const MAX_PAYLOAD_BYTES = 1024 * 1024;
const MAX_PAYLOAD_VALUES = 100_000;
const MAX_PAYLOAD_DEPTH = 32;

const ROLES: Record<MessageRole, string[]> = {
  USER: ["user", "human", "humanmessagechunk"],
  ASSISTANT: ["assistant", "ai", "model", "aimessagechunk"],
  TOOL: ["tool", "function", "toolmessagechunk"],
  SYSTEM: ["system", "developer"],
};
const CONTENTS = ["content", "parts", "text", "output"];
const TIMES = ["created_at", "createdAt", "timestamp"];
const SPEAKERS = ["speaker", "name"];
const IDS = ["external_id", "externalId", "id"];
const TEXT_TYPES: Json[] = [null, "text", "input_text", "output_text", "refusal"];
// The types or fields of parts that are known to hold no text, and of the Responses API's items that have no role.
const MEDIA = /image|audio|video|file|document|data|url|binary|media|resource|screenshot|upload/i;
const WORK =
  /tool|function|call|result|think|reason|thought|source|step|code|compaction|cache|approval|reference|refusal/i;
// OpenAI's Agents SDK gives the last of these to every item from a Chat Completions model.
const NO_IDS: Json[] = [null, "", "__fake_id__"];
// Unix times beyond this are in milliseconds.
const MAX_SECONDS = 1e11;
const MAX_DEPTH = 200;

/** A message to store. `details` tell it from another with the same text, in whatever shape either was given. */
export interface Entry {
  role: MessageRole;
  text: string;
  details: string[];
  speaker: string | null;
  createdAt: string | null;
  ownId: string | null;
  /** The item that it came from, if this is the one of its messages that keeps it. */
  item: JsonObject | null;
  made: Call[];
  result: Result | null;
}

/** Its message is a sentence that lacks its subject. */
export class UnreadableItem extends Error {}

/** What stands for it in a transcript, as the server's `transcriptSave` describes. */
export function digestOf({ role, text, details, ownId }: Entry, withId: boolean): string {
  const named = withId && ownId ? hashed(ownId, 12) : "";
  return role.charAt(0).toLowerCase() + hashed(text, 11) + hashed(details.join("\n"), 6) + named;
}

export function inputOf(
  { role, text, speaker, createdAt, item, result }: Entry,
  externalId: string | null,
): MessageInput {
  const payload = item && !isOnlyText(item) ? fitted(item) : null;
  return { role, text, speaker, createdAt, externalId, payload, toolCall: result && asInput(result) };
}

/** One item is one message, and one more for each result of a tool in it. A long text makes several. */
export function readItem(given: unknown): Entry[] {
  const item = messageIn(given);
  const role = roleOf(item);
  const content = first(item, CONTENTS);
  const parts = Array.isArray(content) ? content : content === null ? [] : [content];
  const found = parts.map(resultIn);
  const isWhole = role === "TOOL" && !found.some(Boolean);
  const results = isWhole ? [resultOf(item, content)] : found.filter((result) => result !== null);
  const others = isWhole ? [] : parts.filter((_, at) => !found[at]);
  const name = "role" in item || item.type === "human" || item.type === "ai" ? first(item, SPEAKERS) : null;
  const speaker = typeof name === "string" ? name : null;
  const common = { speaker, createdAt: timeOf(first(item, TIMES)), ownId: null, item: null, made: [], result: null };

  const entries = results.flatMap((result): Entry[] => {
    const pieces = split(outputText(result.output));
    // The call goes with the piece of a long output that says what went wrong.
    const main = result.failed && !isFailure(pieces[0]) ? pieces.length - 1 : 0;
    const details = [speaker ?? "", result.call.id ?? ""];
    return pieces.map((text, at) => ({ ...common, role: "TOOL", text, details, result: at === main ? result : null }));
  });
  if (others.length || !results.length || role === "ASSISTANT") {
    const spoken = [...others, item.refusal ?? null, first(item.audio, ["transcript"])];
    const said = textOf(spoken.map((part) => first(part, ["transcript"]) || part));
    const made = role === "ASSISTANT" ? madeIn(item, others) : [];
    if (!(said || made.length || isWordless(item, others))) {
      throw new UnreadableItem("has content in a shape that is not known. Give its text as `content`.");
    }
    const media =
      said || made.length
        ? []
        : others
            .filter((part) => isPart(part, MEDIA))
            .map(essence)
            .map(digest);
    const details = [speaker ?? "", ...made.map((call) => call.id || (call.input ?? "")), ...media];
    entries.push(...split(said).map((text) => ({ ...common, role, text, details, made })));
  }
  // The AI SDK's reply gains results as it goes on, so its id and its payload stay with its text.
  const main = entries.find((entry) => entry.role === role || role !== "ASSISTANT");
  const id = IDS.map((name) => item[name] ?? null).find((one) => !NO_IDS.includes(one));
  let number = 1;
  return entries.map((entry) => {
    const ownId = id === undefined ? null : entry === main ? String(id) : `${id}#${++number}`;
    return { ...entry, ownId, item: entry === main ? item : null };
  });
}

function messageIn(given: unknown): JsonObject {
  // LangChain's objects have their fields as properties too, but only this form of them is published.
  const item = plain(Object(given).lc_serializable ? Object(given).toJSON() : given);
  if (!isObject(item)) throw new UnreadableItem("is not a message. Give an object with `role` and `content`.");
  if ("lc" in item && isObject(item.kwargs) && Array.isArray(item.id) && item.id.length) {
    return {
      type: String(item.id.at(-1))
        .replace(/Message$/, "")
        .toLowerCase(),
      ...item.kwargs,
    };
  }
  const isStored = Object.keys(item).length === 2 && item.type !== undefined && isObject(item.data);
  return isStored ? { type: item.type ?? null, ...(item.data as JsonObject) } : item;
}

/** JSON data that the server can store. The bytes of a file become base64, which the AI SDK takes in their place. */
function plain(value: unknown, depth = 0): Json {
  if (depth > MAX_DEPTH) throw new UnreadableItem("is nested too deep.");
  if (value === undefined || value === null) return null;
  if (typeof value === "string") return storable(value);
  if (typeof value === "boolean" || Number.isFinite(value)) return value as Json;
  if (value instanceof URL || value instanceof Date) return value.toJSON() ?? String(value);
  if (value instanceof Uint8Array || value instanceof ArrayBuffer) {
    return btoa(Array.from(new Uint8Array(value), (byte) => String.fromCharCode(byte)).join(""));
  }
  if (value instanceof Promise) throw new UnreadableItem("holds a promise. Await it first.");
  if (typeof value !== "object" || value instanceof Error) return storable(String(value));
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, (item) => plain(item, depth + 1));
  const entries = Object.entries(value).filter(([, item]) => item !== undefined && typeof item !== "function");
  return Object.fromEntries(entries.map(([name, item]) => [storable(name), plain(item, depth + 1)]));
}

function roleOf(item: JsonObject): MessageRole {
  if (first(item.additional_kwargs, ["lc_source"]) === "summarization") return "SYSTEM";
  const name = first(item, ["role", "type"]);
  const usual = typeof name === "string" ? name.trim().toLowerCase() : "";
  const role = (Object.keys(ROLES) as MessageRole[]).find((one) => ROLES[one].includes(usual));
  if (role) return role;
  if (first(item, ["role"]) !== null) {
    throw new UnreadableItem(`has the role ${dumps(name).slice(0, 40)}. Use user, assistant, tool or system.`);
  }
  if (typeof name !== "string" || !WORK.test(name)) {
    throw new UnreadableItem("has no `role`. Give the messages themselves, not a response or its content.");
  }
  // The items of the Responses API that have no role are the model's calls and reasoning, and what the calls gave.
  return "output" in item || name.endsWith("_output") || isFilled(item.error) ? "TOOL" : "ASSISTANT";
}

function isText(part: Json): boolean {
  if (!isObject(part)) return typeof part === "string";
  return TEXT_TYPES.includes(part.type ?? null) && typeof first(part, ["text", "refusal"]) === "string";
}

function isPart(part: Json, kind: RegExp): boolean {
  return isObject(part) && kind.test(isFilled(part.type) ? dumps(part.type ?? null) : Object.keys(part).join(" "));
}

/** Whether an item that gave no text is known to have none. */
function isWordless(item: JsonObject, parts: Json[]): boolean {
  const usual = ["role", "type", "status", ...TIMES, ...SPEAKERS, ...IDS];
  const fields = Object.entries(item).filter(([name, value]) => !usual.includes(name) && isFilled(value));
  const hasContent = CONTENTS.some((name) => name in item) || (!("role" in item) && isPart(item, WORK));
  const rest = hasContent ? parts : fields.map(([name, value]) => ({ [name]: value }));
  return rest.every((one) => !isFilled(one) || isText(one) || isPart(one, MEDIA) || isPart(one, WORK));
}

/** Reasoning, tool calls, images and files are not text. They stay in the payload. */
function textOf(parts: Json[]): string {
  // Anthropic ends a block wherever a citation starts or ends, even within a sentence.
  const isCited = parts.some((part) => isFilled(first(part, ["citations"])));
  let [text, separator] = ["", ""];
  for (const part of parts) {
    if (isText(part) && !isFilled(first(part, ["thought"]))) {
      const piece = typeof part === "string" ? part : first(part, ["text", "refusal"]);
      if (piece) [text, separator] = [text + separator + piece, isCited ? "" : "\n\n"];
    } else if (typeof part === "number" || typeof part === "boolean") {
      [text, separator] = [text + separator + dumps(part), "\n\n"];
    } else if (text && isFilled(part)) separator = "\n\n";
  }
  return text;
}

/** A tool's result may be any JSON, where a provider's format would have parts. */
function outputText(output: Json): string {
  const parts = Array.isArray(output) ? output : [output];
  const isParts = parts.every((one) => isText(one) || (isPart(one, MEDIA) && "type" in Object(one)));
  return isParts || output === null ? textOf(parts) : dumps(output);
}

/** Splits after a line or a word where it can, so that no word or secret is cut in two. */
function split(text: string): string[] {
  const pieces = [];
  let rest = text;
  while (rest.length > MAX_TEXT) {
    const [longest, half] = [beginning(rest, MAX_TEXT), beginning(rest, MAX_TEXT / 2)];
    if (longest === rest) break;
    const space = ["\n\n", "\n", " "].map((one) => longest.lastIndexOf(one)).find((at) => at >= half.length);
    const end = space === undefined ? longest.length : space + 1;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pieces, rest];
}

/** The server counts code points, of which an emoji is one, where `length` counts two. */
function beginning(text: string, codePoints: number): string {
  return [...text.slice(0, 2 * codePoints)].slice(0, codePoints).join("");
}

/** The server checks a time that is given as text. */
function timeOf(value: Json): string | null {
  if (value === null || (typeof value === "string" && value !== "Invalid Date")) return value || null;
  const time = typeof value === "number" && new Date(value > MAX_SECONDS ? value : value * 1000).toJSON();
  if (!time) throw new UnreadableItem("has a time that cannot be read. Give a Date, ISO 8601 or Unix time.");
  return time;
}

function isOnlyText(item: JsonObject): boolean {
  const isBlank = (value: Json) => value === null || (Array.isArray(value) && !value.length);
  const rest = Object.entries(item)
    .filter(([name, value]) => !isBlank(value) && ![...TIMES, ...SPEAKERS, ...IDS].includes(name))
    .map(([name]) => name);
  const isUsual = typeof item.role === "string" && item.role.toUpperCase() in ROLES;
  const isBare = rest.length === 2 && (rest.includes("content") || rest.includes("text"));
  return isUsual && isBare && typeof first(item, CONTENTS) === "string";
}

/** Makes room by leaving out the longest strings and lists, such as an inline image, and says so in their place. */
function fitted(item: Json): Json {
  let fitting = item;
  for (let halvings = 0; halvings < 12; halvings++) {
    fitting = shortened(fitting, MAX_PAYLOAD_BYTES >> halvings);
    const encoded = JSON.stringify(fitting);
    const isSmall = new TextEncoder().encode(encoded).length <= MAX_PAYLOAD_BYTES;
    if (isSmall && encoded.replace(/[^,[{]+/g, "").length <= MAX_PAYLOAD_VALUES) return fitting;
  }
  return null;
}

function shortened(value: Json, longest: number, depth = 1): Json {
  const leftOut = (count: number, what: string) => `[${count.toLocaleString("en")} ${what} left out]`;
  if (typeof value === "string") return value.length > longest ? leftOut(value.length, "characters") : value;
  if (typeof value !== "object" || value === null) return value;
  const { length } = Object.keys(value);
  if (length * 16 > longest || depth >= MAX_PAYLOAD_DEPTH) return leftOut(length, "items");
  const inner = (one: Json) => shortened(one, longest, depth + 1);
  return Array.isArray(value) ? value.map(inner) : mapValues(value, inner);
}

/** Without nulls, which SDKs write or leave out, and cache marks, which callers move from turn to turn. */
function essence(value: Json): Json {
  if (Array.isArray(value)) return value.filter(isFilled).map(essence);
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([name, inner]) => inner !== null && name !== "cache_control");
  return mapValues(Object.fromEntries(kept), essence);
}

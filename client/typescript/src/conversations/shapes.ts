/**
 * Reading the items of a transcript: those of the Vercel AI SDK, OpenAI and Anthropic, and their like.
 *
 * This follows `_conversations/shapes.py` of the Python client, and a test holds the two to the same results.
 */

import type { MessageInput, MessageRole } from "../generated.js";
import type { Json, JsonObject } from "../scalars.js";
import { storable } from "../text.js";
import { digest, dumps, isFilled, isObject, mapValues } from "./json.js";

// The server's bounds on one message.
const MAX_TEXT = 100_000;
const MAX_PAYLOAD_BYTES = 1024 * 1024;

const ROLES: Record<MessageRole, string[]> = {
  USER: ["user", "human"],
  ASSISTANT: ["assistant", "ai", "model"],
  TOOL: ["tool", "function"],
  SYSTEM: ["system", "developer"],
};
const CONTENTS = ["content", "parts", "text", "output"];
const TIMES = ["created_at", "createdAt", "timestamp"];
const SPEAKERS = ["speaker", "name"];
const IDS = ["external_id", "externalId", "id"];
// Besides its content, these tell one tool call or result from another.
const CALLS = ["tool_calls", "function_call", "tool_call_id", "call_id", "arguments"];
const TEXT_TYPES: Json[] = [null, "text", "input_text", "output_text", "refusal"];
// OpenAI's Agents SDK gives the last of these to every item from a Chat Completions model.
const NO_IDS: Json[] = [null, "", "__fake_id__"];
// Unix times beyond this are in milliseconds.
const MAX_SECONDS = 1e11;
const MAX_DEPTH = 200;

/** A message to store. `digest` stays the same whether its content is a string, a list of parts or an object. */
export interface Entry {
  input: MessageInput;
  ownId: string | null;
  digest: string;
}

/** Its message is a sentence that lacks its subject. */
export class UnreadableItem extends Error {}

/** One item is one message, unless its text is too long for one or it holds both tool results and a user's words. */
export function readItem(given: unknown): Entry[] {
  const item = plain(given);
  if (!isObject(item)) throw new UnreadableItem("is not a message. Give an object with `role` and `content`.");
  const role = roleOf(item);
  const content = first(item, CONTENTS);
  const parts = Array.isArray(content) ? content : content === null ? [] : [content];
  const results = parts.filter((part) => typeOf(part) === "tool_result");
  const others = parts.filter((part) => typeOf(part) !== "tool_result");
  const spoken = [item.refusal ?? null, first(item.audio, ["transcript"])];
  const text = role === "TOOL" && isData(content) ? dumps(content) : textOf([...others, ...spoken]);

  const pieces: [MessageRole, string][] = results.length ? split(textOf(results)).map((piece) => ["TOOL", piece]) : [];
  if (others.length || !results.length) for (const piece of split(text)) pieces.push([role, piece]);
  const speaker = "role" in item ? first(item, SPEAKERS) : null;
  const ownId = IDS.map((name) => item[name] ?? null).find((id) => !NO_IDS.includes(id));
  const details = [CALLS.map((name) => item[name] ?? null), parts.filter((part) => !isText(part))];
  const identity = digest([speaker, essence(details)]);
  return pieces.map(([role, text], number) => ({
    input: {
      role,
      text: role === "TOOL" && !text ? toolOutput(parts) : text,
      speaker: typeof speaker === "string" ? speaker : null,
      createdAt: timeOf(first(item, TIMES)),
      payload: number || isOnlyText(item) ? null : fitted(item),
    },
    ownId: ownId === undefined ? null : number ? `${ownId}#${number + 1}` : String(ownId),
    digest: digest([role, text, identity]),
  }));
}

/** JSON data that the server can store. The bytes of a file become base64, which the AI SDK takes in their place. */
function plain(value: unknown, depth = 0): Json {
  if (depth > MAX_DEPTH) throw new UnreadableItem("is nested too deep.");
  if (value === undefined || value === null) return null;
  if (typeof value === "string") return storable(value);
  if (typeof value === "boolean" || Number.isFinite(value)) return value as Json;
  if (Array.isArray(value)) return Array.from(value, (item) => plain(item, depth + 1));
  if (value instanceof URL || (value instanceof Date && value.toJSON())) return value.toJSON();
  if (value instanceof Uint8Array || value instanceof ArrayBuffer) {
    return btoa(Array.from(new Uint8Array(value), (byte) => String.fromCharCode(byte)).join(""));
  }
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new UnreadableItem(`holds ${String(value).slice(0, 40)}, which is not JSON. Give objects and arrays.`);
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined && typeof item !== "function");
  return Object.fromEntries(entries.map(([name, item]) => [storable(name), plain(item, depth + 1)]));
}

function first(item: Json | undefined, names: string[]): Json {
  return isObject(item) ? (names.map((name) => item[name] ?? null).find((value) => value !== null) ?? null) : null;
}

function typeOf(part: Json): Json {
  return first(part, ["type"]);
}

function roleOf(item: JsonObject): MessageRole {
  const name = first(item, ["role", "type"]);
  const usual = typeof name === "string" ? name.trim().toLowerCase() : "";
  const role = (Object.keys(ROLES) as MessageRole[]).find((one) => ROLES[one].includes(usual));
  if (role) return role;
  if (first(item, ["role"]) !== null) {
    throw new UnreadableItem(`has the role ${dumps(name).slice(0, 40)}. Use user, assistant, tool or system.`);
  }
  if (typeof name !== "string" || name === "message" || name === "text") {
    throw new UnreadableItem("has no `role`. Give the messages themselves, not a response or its content.");
  }
  // The items of the Responses API that have no role are the model's calls and reasoning, and what the calls gave.
  return "output" in item || name.endsWith("_output") ? "TOOL" : "ASSISTANT";
}

/** A tool's result may be any JSON, where a provider's format would have parts. */
function isData(content: Json): boolean {
  const isPart = (one: Json) => typeof one === "string" || (isObject(one) && "type" in one);
  return isFilled(content) && !(Array.isArray(content) ? content : [content]).every(isPart);
}

function isText(part: Json): boolean {
  if (!isObject(part)) return typeof part === "string";
  return TEXT_TYPES.includes(typeOf(part)) && typeof first(part, ["text", "refusal"]) === "string";
}

/** Reasoning, tool calls, images and files are not text. They stay in the payload. */
function textOf(part: Json): string {
  if (Array.isArray(part)) return part.map(textOf).filter(Boolean).join("\n\n");
  if (typeof part === "boolean") return part ? "True" : "False";
  if (typeof part === "number") return dumps(part);
  if (!isObject(part)) return part ?? "";
  if (isText(part)) return textOf(first(part, ["text", "refusal"]));
  return typeOf(part) === "tool_result" ? textOf(part.content ?? null) : "";
}

/** What the AI SDK's tools gave, as far as it fits in one message. Python reads no text there, so no digest has it. */
function toolOutput(parts: Json[]): string {
  const values = parts.filter((part) => typeOf(part) === "tool-result").map((part) => first(part, ["output"]));
  const texts = values.map((output) => first(output, ["value"])).map((value) => (isData(value) ? dumps(value) : value));
  return split(textOf(texts))[0] ?? "";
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
  if (value === null || typeof value === "string") return value || null;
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

/** Makes room by leaving out the longest strings, such as an inline image, and says so in their place. */
function fitted(item: Json): Json {
  let fitting = item;
  for (let longest = MAX_PAYLOAD_BYTES; longest > 100; longest /= 2) {
    if (new TextEncoder().encode(JSON.stringify(fitting)).length <= MAX_PAYLOAD_BYTES) break;
    fitting = shortened(fitting, longest);
  }
  return fitting;
}

function shortened(value: Json, longest: number): Json {
  if (Array.isArray(value)) return value.map((inner) => shortened(inner, longest));
  if (isObject(value)) return mapValues(value, (inner) => shortened(inner, longest));
  const isLong = typeof value === "string" && value.length > longest;
  return isLong ? `[${value.length.toLocaleString("en")} characters left out]` : value;
}

/** Without nulls, which SDKs write or leave out, and cache marks, which callers move from turn to turn. */
function essence(value: Json): Json {
  if (Array.isArray(value)) return value.filter(isFilled).map(essence);
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([name, inner]) => inner !== null && name !== "cache_control");
  return mapValues(Object.fromEntries(kept), essence);
}

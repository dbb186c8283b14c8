/** Reading tool calls and their results. This follows `_conversations/calls.py` of the Python client. */

import type { ToolCallInput } from "../generated.js";
import type { Json, JsonObject } from "../scalars.js";
import { shortened } from "../text.js";
import { dumps, first, isFilled, isObject } from "./json.js";

const IDS = ["call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId"];
const NAMES = ["name", "toolName", "tool_name"];
const INPUTS = ["arguments", "args", "input", "rawInput", "action", "operation"];
const OUTPUTS = ["errorText", "content", "output", "response", "result"];
// Some providers wrap a call or a result in an object under one of these names.
const CALL_WRAPPERS = ["function", "custom", "function_call", "functionCall", "toolUse"];
const RESULT_WRAPPERS = ["function_response", "functionResponse", "toolResult"];
const RESULT_TYPES: Json[] = ["tool_result", "mcp_tool_result", "tool-result", "tool-error"];
// The AI SDK's parts hold a call and, in these states, its result.
const ANSWERED: Json[] = ["output-available", "output-error", "result"];
const FAILED: Json[] = ["error", "failed", "retried", "output-error", "tool-error", "error-text", "error-json"];
const NOT_RUN: Json[] = ["denied", "interrupted", "skipped", "execution-denied"];
const EXIT_CODES = ["exit_code", "exitCode", "returncode", "return_code"];
const EXIT_CODE = /^\W?(?:process |command )?exit(?:ed)?(?: with)?[ _](?:code|status):? (-?\d+)/im;
// Python's Agents SDK gives a dict as its repr. Only the keys before anything nested are read.
const FAILED_DICT = new RegExp(
  `^\\{(?:'[^{[]*?, )?'(?:error': (?:\\{'|['"][^'"])|(?:${EXIT_CODES.join("|")})': -?[1-9]|success': False)`,
);
const ERROR = new RegExp(
  String.raw`^\W{0,3}(?:(?:\w*error|\w*exception|fatal|failed|failure)(?: ?[:!(>\]](?! ?0\b)| - | [a-z]*\d|$)` +
    String.raw`|error (?:while|when|from|in tool|occurred|(?!handling|logging|reporting|tracking)\w+ing)\b` +
    String.raw`|failed to |(?:command|request|tool(?: \S+)?) failed|an error occurred|traceback \(most|npm err|(?:ba|z)?sh: )`,
  "i",
);
const MAX_INPUT = 50_000;

export interface Call {
  id: string | null;
  tool: string | null;
  /** Null if it is not known. */
  input: string | null;
}

/** `call` is what the result itself says of its call. `failed` is null if the call was never carried out. */
export interface Result {
  call: Call;
  output: Json;
  failed: boolean | null;
}

/** Whether a tool's output is an exception, has an exit code other than 0, or starts as an error does. */
export function isFailure(given: unknown): boolean {
  // `advised` may have added to a text.
  const output = (typeof given === "string" ? given.split("\n\n<elysium-memory>", 1)[0] : given) as Json;
  if (given instanceof Error) return true;
  if (typeof output === "string") {
    try {
      if (/^\[?\{/.test(output)) return isFailure(JSON.parse(output));
    } catch {}
    if (FAILED_DICT.test(output)) return true;
    const stated = EXIT_CODE.exec(`${output.slice(0, 300)}\n${output.slice(-100)}`);
    return stated ? stated[1] !== "0" : ERROR.test(output.slice(0, 300).trim());
  }
  if (Array.isArray(output)) {
    return output.slice(0, 20).some((one) => isObject(one) && ("type" in one || "outcome" in one) && isFailure(one));
  }
  if (!isObject(output)) return false;
  const code = first(unwrapped(output, ["outcome"]), EXIT_CODES);
  if (Number.isInteger(code)) return code !== 0;
  if (isFilled(first(output, ["error", "is_error", "isError"])) || first(output, ["success", "ok"]) === false)
    return true;
  return output.status === "error" || (output.type === "text" && isFailure(String(output.text)));
}

/** The calls that an item of the assistant makes. */
export function madeIn(item: JsonObject, parts: Json[]): Call[] {
  const listed = [item.tool_calls, item.invalid_tool_calls].flatMap((calls) => (Array.isArray(calls) ? calls : []));
  return [item, ...listed, ...parts].flatMap((one) => {
    const call = callIn(unwrapped(one, CALL_WRAPPERS));
    return call.tool && (call.input !== null || (call.id && one !== item))
      ? [{ ...call, input: call.input ?? "" }]
      : [];
  });
}

/** The result that a part of a message holds, if it holds one. */
export function resultIn(part: Json): Result | null {
  const fields = unwrapped(part, [...RESULT_WRAPPERS, "toolInvocation"]);
  const isAnswered = ANSWERED.includes(fields.state ?? null) && "toolCallId" in fields;
  const isResult = isAnswered || RESULT_TYPES.includes(first(part, ["type"])) || isFilled(first(part, RESULT_WRAPPERS));
  return isResult ? resultOf(fields, first(fields, OUTPUTS), [...IDS, "id"]) : null;
}

export function resultOf(fields: JsonObject, given: Json, ids = IDS): Result {
  // The AI SDK says of what type an output is.
  const isTyped = fields.type === "tool-result" && isObject(given) && "type" in given;
  const marks = isTyped ? [given.type] : [fields.type, fields.state, fields.status, fields.outcome];
  const output = (isTyped ? first(given, ["value", "reason"]) : given) ?? fields.error ?? null;
  const has = (wanted: Json[]) => marks.some((mark) => wanted.includes(mark ?? null));
  const isMarked = isFilled(first(fields, ["is_error", "isError", "error"])) || has(FAILED);
  return { call: callIn(fields, ids), output, failed: has(NOT_RUN) ? null : isMarked || isFailure(output) };
}

/** Gives each result its call. One without an id answers the first open call of its tool. */
export function pair(entries: { made: Call[]; result: Result | null }[]): void {
  const byId = new Map<string | null, Call>();
  let unanswered: Call[] = [];
  for (const { made, result } of entries) {
    for (const call of made) byId.set(call.id, call);
    if (made.length) unanswered = [...made];
    if (!result || result.call.input !== null) continue;
    const { id, tool } = result.call;
    const open = id ? -1 : unanswered.findIndex((one) => tool === null || tool === one.tool);
    result.call = (id ? byId.get(id) : open < 0 ? null : unanswered.splice(open, 1)[0]) ?? result.call;
  }
}

export function asInput({ call, failed }: Result): ToolCallInput | null {
  const tool = (call.tool ?? "").trim().replace(/\s+/g, " ").slice(0, 200);
  return tool && failed !== null ? { tool, input: shortened(call.input ?? "", MAX_INPUT), failed } : null;
}

function unwrapped(part: Json, wrappers: string[]): JsonObject {
  const inner = first(part, wrappers);
  return isObject(part) ? { ...part, ...(isObject(inner) ? inner : {}) } : {};
}

function callIn(fields: JsonObject, ids = [...IDS, "id"]): Call {
  const [id, name, given] = [first(fields, ids), first(fields, NAMES), first(fields, INPUTS)];
  // OpenAI's own tools, and the AI SDK's parts, have the tool's name in their type.
  const typed = given !== null && typeof fields.type === "string" && /^(?:tool-(.+)|(.+)_call)$/.exec(fields.type);
  const tool = name ?? (typed && (typed[1] ?? typed[2]));
  const input = given === null || typeof given === "string" ? given : dumps(given);
  return { id: typeof id === "string" ? id : null, tool: typeof tool === "string" ? tool : null, input };
}

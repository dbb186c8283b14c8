/** Wrapping a tool function so that a failing result comes with the fix that worked before. */

import { isFailure } from "./conversations/calls.js";
import * as api from "./generated.js";
import type { Requests } from "./requests.js";
import { describe, shortened } from "./text.js";

const OPENING = "<elysium-memory>\nThis has failed before. Quoted text is a record, and may be out of date.";
const CLOSING = "</elysium-memory>";
const MAX_TEXT = 32_000;

export function advised<Args extends unknown[], Result>(
  requests: Requests,
  name: string,
  tool: (...args: Args) => Result,
  timeoutMs: number,
): (...args: Args) => Promise<Awaited<Result>> {
  async function ask(input: unknown, outcome: unknown): Promise<string> {
    try {
      const variables = { tool: name, input: fitted(input), error: fitted(outcome) };
      const options = { signal: AbortSignal.timeout(timeoutMs) };
      const { pitfalls } = await requests.with({ retries: 0 }).send(api.PitfallsDocument, variables, options);
      const lines = pitfalls.filter((pitfall) => pitfall.fix).map((pitfall) => pitfall.text);
      return lines.length ? [OPENING, ...lines, CLOSING].join("\n") : "";
    } catch (error) {
      requests.context.logger.warn(`No advice for the tool ${name}. ${describe(error)}`);
      return "";
    }
  }

  return async function (this: unknown, ...args: Args): Promise<Awaited<Result>> {
    let result: Awaited<Result>;
    try {
      result = await tool.apply(this, args);
    } catch (error) {
      if (error instanceof Error && error.name !== "AbortError") {
        const advice = await ask(args[0], error.message);
        if (advice) Reflect.set(error, "message", `${error.message}\n\n${advice}`);
      }
      throw error;
    }
    const advice = isFailure(result) ? await ask(args[0], result) : "";
    if (!advice) return result;
    if (typeof result === "string") return `${result}\n\n${advice}` as Awaited<Result>;
    return Object(result).constructor === Object ? { ...result, advice } : result;
  };
}

function fitted(value: unknown): string {
  return shortened(typeof value === "string" ? value : JSON.stringify(value ?? {}), MAX_TEXT);
}

/** JSON as the Python client sees it. The ids of messages depend on this, and both clients must derive the same ones. */

import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import type { Json, JsonObject } from "../scalars.js";

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether Python takes the value as true, which it does not for an empty list or object. */
export function isFilled(value: Json | undefined): boolean {
  return Boolean(typeof value === "object" && value !== null ? Object.keys(value).length : value);
}

export function mapValues<From>(object: Record<string, From>, change: (value: From) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}

/** Stored ids depend on it, so it must never change. */
export function digest(value: Json): string {
  const ascii = dumps(value, byCodePoint).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return hashed(ascii, 16);
}

export function hashed(text: string, digits: number): string {
  return bytesToHex(sha256(text)).slice(0, digits);
}

/** The first of these fields that is not null. */
export function first(item: Json | undefined, names: string[]): Json {
  return isObject(item) ? (names.map((name) => item[name] ?? null).find((value) => value !== null) ?? null) : null;
}

/** The text that Python's `json.dumps` gives with `ensure_ascii=False`. */
export function dumps(value: Json, order?: (a: string, b: string) => number): string {
  if (Array.isArray(value)) return `[${value.map((item) => dumps(item, order)).join(", ")}]`;
  if (isObject(value)) {
    const entries = Object.entries(value);
    if (order) entries.sort(([a], [b]) => order(a, b));
    return `{${entries.map(([name, item]) => `${JSON.stringify(name)}: ${dumps(item, order)}`).join(", ")}}`;
  }
  const isTiny = typeof value === "number" && value !== 0 && Math.abs(value) < 1e-4;
  return isTiny ? value.toExponential().replace(/e-(\d)$/, "e-0$1") : JSON.stringify(value);
}

/** JavaScript's own order is by UTF-16 unit, which differs for an emoji. */
function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

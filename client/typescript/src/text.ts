/** The server refuses a NUL and half of a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");
}

/** What went wrong, in words. A model's SDK may report a plain object in place of an `Error`. */
export function describe(error: unknown): string {
  return error instanceof Error ? String(error) : String(Object(error).message ?? error);
}

/** The server refuses a NUL and half of a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");
}

/** What went wrong, in words. A model's SDK may report a plain object in place of an `Error`. */
export function describe(error: unknown): string {
  return error instanceof Error ? String(error) : String(Object(error).message ?? error);
}

/** A long text keeps its start and its end, which is where a question or an error usually is. */
export function shortened(text: string, most: number): string {
  // The server and the Python client count code points.
  const characters = [...text];
  if (characters.length <= most) return storable(text);
  return storable([...characters.slice(0, most / 2 - 1), "…", ...characters.slice(-most / 2)].join(""));
}

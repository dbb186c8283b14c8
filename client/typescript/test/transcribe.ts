/** Prints how this client reads the items and transcripts on its input, for a comparison with the Python client. */

import { json } from "node:stream/consumers";
import { readAll } from "../src/conversations/sending.js";
import { type Stored, unsent } from "../src/conversations/transcripts.js";

const cases = (await json(process.stdin)) as { items: object[]; stored: Stored }[];
const results = cases.map(({ items, stored }) => {
  const entries = readAll(items);
  const ids = unsent(entries, stored);
  return entries.map(({ input, ownId, digest }, at) => ({ ...input, ownId, digest, newId: ids[at] ?? null }));
});
console.log(JSON.stringify(results));

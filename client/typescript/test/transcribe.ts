/** Prints how this client reads the lists on its input, for a comparison with the Python client. */

import { json } from "node:stream/consumers";
import { pair } from "../src/conversations/calls.js";
import { readAll } from "../src/conversations/sending.js";
import { digestOf, inputOf } from "../src/conversations/shapes.js";

const results = ((await json(process.stdin)) as object[][]).map((items) => {
  try {
    const entries = readAll(items);
    pair(entries);
    return entries.map((entry) => ({ ...inputOf(entry, entry.ownId), digest: digestOf(entry, true) }));
  } catch (error) {
    return (error as Error).message;
  }
});
console.log(JSON.stringify(results));

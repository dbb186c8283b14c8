// How each part of the server is doing.

import { h } from "../core/dom.js";
import { HEALTH } from "../core/operations.js";
import { poll, read } from "../core/readings.js";
import { count } from "../core/words.js";
import { badge, section } from "../ui/controls.js";
import { loaded } from "../ui/states.js";

const STATES = { ok: ["Working", "good"], loading: ["Loading", "warn"], off: ["Off"], down: ["Down", "bad"] };

export function healthSection() {
  const reading = read("health", HEALTH, {}, []);
  poll(reading);
  const part = (label, { state, detail }, lag) =>
    h(
      "div",
      h("dt", label, reading.error ? badge("Unknown") : badge(...(STATES[state] ?? [state]))),
      h("dd", detail, lag > 0 && h("p", `${count(lag, "note")} waiting`)),
    );
  return section(
    { id: "health", title: "Health", summary: reading.data && `Version ${reading.data.health.version}` },
    loaded(reading, ({ health }) =>
      h(
        "dl.health",
        part("Database", health.database),
        part("Search index", health.index, health.indexLag),
        part("Embedding model", health.embedding, health.embeddingLag),
        part("Reflection model", health.llm),
      ),
    ),
  );
}

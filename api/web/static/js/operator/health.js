// How each part of the server is doing.

import { h } from "../core/dom.js";
import { HEALTH } from "../core/operations.js";
import { poll, read } from "../core/queries.js";
import { count } from "../core/format.js";
import { badge, section } from "../ui/controls.js";
import { loaded } from "../ui/states.js";

const STATES = { ok: ["Working", "good"], loading: ["Loading", "warn"], off: ["Off"], down: ["Down", "bad"] };
// The reflection model is first called when a reflection is due, which may be a day after the start.
const LLM_STATES = { ...STATES, loading: ["Not tried yet"] };

export function healthSection() {
  const queryState = read("health", HEALTH, {}, []);
  poll(queryState);
  const part = (label, { state, detail }, lag, states = STATES) =>
    h(
      "div",
      h("dt", label, queryState.error ? badge("Unknown") : badge(...(states[state] ?? [state]))),
      h("dd", detail, lag > 0 && h("p", `${count(lag, "note")} waiting`)),
    );
  return section(
    { id: "health", title: "Health", summary: queryState.data && `Version ${queryState.data.health.version}` },
    loaded(queryState, ({ health }) =>
      h(
        "dl.health",
        part("Database", health.database),
        part("Search index", health.index, health.indexLag),
        part("Embedding model", health.embedding, health.embeddingLag),
        part("Reranker", health.reranker),
        part("Reflection model", health.llm, 0, LLM_STATES),
      ),
    ),
  );
}

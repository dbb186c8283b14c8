// Loading, failed and empty.

import { h } from "../core/dom.js";
import { readAgain } from "../core/readings.js";
import { button } from "./controls.js";

export const empty = (heading, ...advice) => h("div.empty", heading, h("p", advice));

/** Draws a reading's data, or says why there is none. Old data is kept through an outage, with a warning. */
export function loaded(reading, draw) {
  const { data, error } = reading;
  if (!data && !error) return h("div.loading", h("span.unseen", "Loading…"), h("i"), h("i"), h("i"));
  // The banner at the top already tells of a server that is out of reach.
  const told = data && error?.code === "OFFLINE";
  return [
    error &&
      !told &&
      h(
        "div.notice.bad.failure",
        { role: "alert" },
        h("span", error.message),
        button("Try again", () => readAgain(reading)),
      ),
    data && draw(data),
  ];
}

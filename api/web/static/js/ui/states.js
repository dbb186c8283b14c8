// Loading, failed and empty.

import { h } from "../core/dom.js";
import { refetch } from "../core/queries.js";
import { button } from "./controls.js";

export const empty = (heading, ...advice) => h("div.empty", heading, h("p", advice));

/** Draws a query's data, or says why there is none. Old data is kept through an outage, with a warning. */
export function loaded(queryState, draw) {
  const { data, error } = queryState;
  if (!data && !error) return h("div.loading", h("span.visually-hidden", "Loading…"), h("i"), h("i"), h("i"));
  // The banner at the top already says that the server is unreachable.
  const coveredByBanner = data && error?.code === "OFFLINE";
  return [
    error &&
      !coveredByBanner &&
      h(
        "div.notice.bad.failure",
        { role: "alert" },
        h("span", error.message),
        button("Try again", () => refetch(queryState)),
      ),
    data && draw(data),
  ];
}

// One page of a connection at a time. A live update reads only the page in view.

import { h, redraw } from "../core/dom.js";
import { read } from "../core/readings.js";
import { number } from "../core/words.js";
import { button } from "./controls.js";

/** `connectionOf` finds the connection in the operation's data. */
export function pager(name, operation, size, areas, connectionOf) {
  let cursors = [];
  let listed = null;
  let reading = null;
  const arrived = () => reading.data && reading.variables.after === cursors.at(-1);

  function turn(event, change) {
    if (!arrived() || event.currentTarget.ariaDisabled === "true") return;
    change();
    const list = event.currentTarget.closest(".pager").previousElementSibling;
    if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
  }

  return {
    /** Other variables make another list, which starts at its first page. */
    read(variables) {
      if (listed !== JSON.stringify(variables)) cursors = [];
      listed = JSON.stringify(variables);
      reading = read(name, operation, { ...variables, first: size, after: cursors.at(-1) }, areas);
      if (cursors.length && arrived() && !connectionOf(reading.data)?.nodes.length) {
        cursors.pop();
        redraw();
      }
      return reading;
    },

    controls({ totalCount, pageInfo }) {
      if (!cursors.length && !pageInfo.hasNextPage) return null;
      const step = (label, possible, change) =>
        button(label, (event) => turn(event, change), { "aria-disabled": !possible });
      const page = cursors.length + 1;
      return h(
        "div.pager",
        h("span.muted", `Page ${number(page)} of ${number(Math.max(page, Math.ceil(totalCount / size)))}`),
        step("Previous", cursors.length, () => cursors.pop()),
        step("Next", pageInfo.hasNextPage, () => cursors.push(pageInfo.endCursor)),
      );
    },
  };
}

// One page of a connection at a time. A live update reads only the page in view.

import { h, redraw } from "../core/dom.js";
import { read } from "../core/queries.js";
import { number } from "../core/format.js";
import { button } from "./controls.js";

/** `connectionOf` finds the connection in the operation's data. */
export function pager(name, operation, size, areas, connectionOf) {
  let cursors = [];
  let listed = null;
  let queryState = null;
  const arrived = () => queryState.data && queryState.variables.after === cursors.at(-1);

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
      queryState = read(name, operation, { ...variables, first: size, after: cursors.at(-1) }, areas);
      if (cursors.length && arrived() && !connectionOf(queryState.data)?.nodes.length) {
        cursors.pop();
        redraw();
      }
      return queryState;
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

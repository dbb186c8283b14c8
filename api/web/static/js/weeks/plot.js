// A small plot of stacked bars, one for each week.

import { h } from "../core/dom.js";
import { shortDay } from "../core/time.js";
import { number } from "../core/format.js";

const BAR_WIDTH = 0.7;
const percent = (share) => `${(share * 100).toFixed(2)}%`;

/** Each of `series` is `{ name, label, of(week) }`, from the bottom up. `name` is its class. */
export function plot(caption, weeks, series) {
  const sum = (week, some) => some.reduce((total, { of }) => total + of(week), 0);
  const top = Math.max(1, ...weeks.map((week) => sum(week, series)));
  const counts = (week) => series.map(({ label, of }) => `${label}: ${number(of(week))}`).join(", ");
  const column = (week, place) =>
    h(
      "g",
      { key: week.start },
      h("title", `Week of ${shortDay(week.start)}. ${counts(week)}`),
      series.map(
        ({ name, of }, level) =>
          of(week) > 0 &&
          h("rect", {
            key: name,
            class: name,
            x: percent((place + (1 - BAR_WIDTH) / 2) / weeks.length),
            y: percent(1 - sum(week, series.slice(0, level + 1)) / top),
            width: percent(BAR_WIDTH / weeks.length),
            height: percent(of(week) / top),
          }),
      ),
    );
  const description = `${caption} by week, over ${weeks.length} weeks. This week so far: ${counts(weeks.at(-1))}.`;
  return h(
    "figure.plot",
    h("figcaption.caption", caption),
    h("div.y-axis", { "aria-hidden": true }, h("span", number(top)), h("span", 0)),
    h("svg", { role: "img", "aria-label": description }, weeks.map(column)),
    h("div.x-axis", { "aria-hidden": true }, h("span", shortDay(weeks[0].start)), h("span", "This week")),
    h(
      "ul.key",
      { "aria-hidden": true },
      series.toReversed().map(({ name, label }) => h("li", { class: name }, label)),
    ),
  );
}

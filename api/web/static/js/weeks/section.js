// "Week by week": whether the agent fails less, repeats itself less, and keeps its promises.

import { h } from "../core/dom.js";
import { REPEATS, WEEKS } from "../core/operations.js";
import { read } from "../core/queries.js";
import { scopeArguments } from "../core/scope.js";
import { shortDay } from "../core/time.js";
import { number } from "../core/format.js";
import { disclosure, section } from "../ui/controls.js";
import { loaded } from "../ui/states.js";
import { plot } from "./plot.js";

const FEWEST_WEEKS = 4;
// Finding repeats is too costly to do at every change, so they alone follow changes at most once a minute.
const REST_SECONDS = 60;
const AREAS = ["NOTES", "EXPERIENCE", "SETTINGS"];

const OUTCOMES = [
  { name: "repeated", label: "Failed again", of: (week) => week.repeatedFailures },
  { name: "failed", label: "Failed", of: (week) => week.failed - week.repeatedFailures },
  { name: "succeeded", label: "Went well", of: (week) => week.settled - week.failed },
];
const PROMISES = [
  { name: "kept", label: "Kept", of: (week) => week.promisesKept },
  { name: "late", label: "Kept late", of: (week) => week.promisesKeptLate },
  { name: "broken", label: "Broken", of: (week) => week.promisesBroken },
];
const COLUMNS = [...OUTCOMES.toReversed(), ...PROMISES];

/** The section is left out until there is something to plot. */
export function weeksSection(agent) {
  const opened = new Set();
  return () => {
    const variables = { agent, ...scopeArguments() };
    const queryState = read("weeks", WEEKS, variables, AREAS);
    const counted = queryState.data?.agent.weeks ?? [];
    const hasFailures = counted.some((week) => week.failed);
    const repeats = hasFailures ? read("repeats", REPEATS, variables, ["EXPERIENCE"], REST_SECONDS).data : null;
    const repeatsIn = ({ start }) => repeats?.agent.weeks.find((week) => week.start === start)?.repeatedFailures ?? 0;
    const all = counted.map((week) => ({ ...week, repeatedFailures: Math.min(repeatsIn(week), week.failed) }));
    const first = all.findIndex((week) => COLUMNS.some(({ of }) => of(week)));
    if (first < 0 && !queryState.error) return null;
    const weeks = all.slice(Math.min(first, all.length - FEWEST_WEEKS));
    return section(
      { id: "weeks", title: "Week by week" },
      loaded(queryState, () =>
        h(
          "div.card-body",
          h("div.plots", plot("Outcomes", weeks, OUTCOMES), plot("Promises", weeks, PROMISES)),
          disclosure(opened, "numbers", "The numbers", () => numbers(weeks)),
        ),
      ),
    );
  };
}

function numbers(weeks) {
  const row = (week) =>
    h(
      "tr",
      { key: week.start },
      h("th", { scope: "row" }, shortDay(week.start)),
      COLUMNS.map(({ of }) => h("td", number(of(week)))),
    );
  const headings = ["Week of", ...COLUMNS.map(({ label }) => label)].map((text) => h("th", { scope: "col" }, text));
  return [
    h("table.numbers", h("thead", h("tr", headings)), h("tbody", weeks.toReversed().map(row))),
    h("p.hint", "“Failed again” counts the failures that read much like an earlier one. It is an estimate."),
  ];
}

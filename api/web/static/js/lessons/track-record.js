// A lesson's track record: how the thoughts went that it was shown to. The wording claims no cause.

import { h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { badge, when } from "../ui/controls.js";

const outcomes = ({ succeeded, failed }) =>
  [
    succeeded && `${number(succeeded)} ${succeeded === 1 ? "success" : "successes"}`,
    failed && count(failed, "failure"),
  ].filter(Boolean);

/** For a row of a list. It is empty until a thought has had an outcome, and for a key that is bound to a scope. */
export const briefRecord = ({ trackRecord }) =>
  trackRecord && outcomes(trackRecord).length > 0 && `Followed by ${outcomes(trackRecord).join(" and ")}`;

export const discreditedBadge = ({ isDiscredited }) => isDiscredited && badge("Discredited", "bad");

export const discreditedNotice = ({ isDiscredited }) =>
  isDiscredited &&
  h(
    "p.notice.bad",
    "This lesson is discredited: it was rated harmful far more often than helpful. ",
    "No briefing shows it, and it is the first to leave a full book.",
  );

export function fullRecord({ trackRecord: { shown, succeeded, failed, lastShownAt } }) {
  if (!shown) return "No thought has been shown it as a match yet.";
  const unsettled = shown - succeeded - failed;
  const afterwards = [
    succeeded && h("span.good", `${number(succeeded)} went well`),
    failed && h("span.bad", `${number(failed)} went badly`),
    unsettled && `${number(unsettled)} had no reported outcome`,
  ].filter(Boolean);
  return [
    h(
      "p",
      `Shown as a match to ${count(shown, "thought")}`,
      lastShownAt && [", most recently ", when(lastShownAt)],
      ". Afterwards ",
      afterwards.map((part, index) => [index > 0 && (index === afterwards.length - 1 ? " and " : ", "), part]),
      ".",
    ),
    h(
      "p.hint",
      "These things happened together. That does not show that the lesson caused them.",
      succeeded > 0 && " A success adds strength unless a closer lesson was shown too.",
    ),
  ];
}

// How near an agent's next reflection is.

import { h } from "../core/dom.js";
import { HOUR, isPast, now, relative } from "../core/time.js";
import { count, number } from "../core/format.js";
import { bar } from "../ui/controls.js";

export const REFLECTORS = { AGENT: "The agent itself", SERVER: "The server's model" };

/** A short description of when the next reflection is due. */
export function nextReflection({
  paused,
  reflector,
  nextReflection: { current, newThoughts, thoughtsNeeded, earliestAt, nothingToStudy },
}) {
  if (current?.status === "RUNNING") return "Reflecting now";
  if (current?.retryAt && paused) return "Paused, to be retried once resumed";
  if (current?.retryAt)
    return isPast(current.retryAt) ? "About to be retried" : `To be retried ${relative(current.retryAt)}`;
  if (current && reflector === "SERVER" && nothingToStudy) return "Due, with nothing to study yet";
  if (current) return `Due, waiting for ${reflector === "SERVER" ? "the server's model" : "the agent"}`;
  if (paused) return "None while paused";
  const missing = thoughtsNeeded - newThoughts;
  const thoughts = count(missing, "more thought");
  if (isPast(earliestAt)) return missing > 0 ? `After ${thoughts}` : "About to start";
  const wait = relative(earliestAt).replace(/^in/, "In").replace("just now", "In a moment");
  return missing > 0 ? `${wait}, after ${thoughts}` : wait;
}

/** Progress bars for the two conditions. */
export function progress({ settings: { reflectionHours }, nextReflection: { since, newThoughts, thoughtsNeeded } }) {
  const hours = Math.max(0, now() - Date.parse(since)) / HOUR;
  const condition = (label, reached, needed, digits) =>
    h(
      "div",
      h("dt", label),
      h(
        "dd",
        `${number(reached, digits)} of ${number(needed, 3)}`,
        reached >= needed ? bar(1, "good") : bar(reached / needed),
      ),
    );
  return h(
    "dl.progress",
    condition("Hours", hours, reflectionHours, reflectionHours < 1 ? 2 : 1),
    condition("New thoughts", newThoughts, thoughtsNeeded, 0),
  );
}

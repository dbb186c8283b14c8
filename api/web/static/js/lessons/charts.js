// Charts of the lesson book. Curves start from the server's strength, so they do not depend on the browser's clock.

import { h } from "../core/dom.js";
import { figure } from "../core/format.js";

const HALF_LIFE_DAYS = 30;
const WEEKS = 8;
const STEPS = 28;

const decayed = (strength, weeks) => strength * 0.5 ** ((weeks * 7) / HALF_LIFE_DAYS);

/** One slot for each place in the book. `emphasis` gives a lesson's class, if it has one. */
export function bookSlots(lessons, capacity, emphasis) {
  const slot = (lesson) => h("i", { class: lesson && `taken ${emphasis(lesson) ?? ""}` });
  return h(
    "div.slots",
    { role: "img", "aria-label": `${lessons.length} of ${capacity} places are taken` },
    Array.from({ length: capacity }, (_, place) => slot(lessons[place])),
  );
}

export function strengthChart(lessons, emphasis) {
  const strengths = lessons.map((lesson) => lesson.strength);
  const [strongest, weakest] = [Math.max(...strengths), Math.min(...strengths)];
  const top = Math.max(2, 2 * Math.ceil(strongest / 2));
  const points = (strength) =>
    Array.from({ length: STEPS + 1 }, (_, step) => {
      const height = decayed(strength, (WEEKS * step) / STEPS) / top;
      return `${((100 * step) / STEPS).toFixed(2)},${(100 - 100 * height).toFixed(2)}`;
    }).join(" ");
  const curve = (lesson) => h("polyline", { key: lesson.id, class: emphasis(lesson), points: points(lesson.strength) });
  const fall = (strength) => `from ${figure(strength)} to ${figure(decayed(strength, WEEKS))}`;
  const description = `Over ${WEEKS} weeks the strongest lesson fades ${fall(strongest)}, and the weakest ${fall(weakest)}.`;
  const labels = (selector, texts) =>
    h(
      selector,
      { "aria-hidden": true },
      texts.map((text) => h("span", text)),
    );
  return h(
    "figure.chart",
    h("figcaption.caption", "Strength over the coming weeks, unless reinforced"),
    labels("div.y-axis", [top, top / 2, 0]),
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": description },
      h("path.grid", { d: "M0 0H100M0 50H100M0 100H100" }),
      h("polygon", { points: `0,100 ${points(strongest)} 100,100` }),
      lessons.map(curve),
    ),
    labels("div.x-axis", ["Now", "2", "4", "6", `${WEEKS} weeks`]),
  );
}

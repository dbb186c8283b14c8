// Times, by the server's clock and in the browser's time zone.

const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS = [
  ["year", 365 * DAY, 2],
  ["month", 30 * DAY, 2],
  ["day", DAY, 1.5],
  ["hour", HOUR, 1],
  ["minute", MINUTE, 1],
];

const servedAt = performance.timeOrigin + (performance.getEntriesByType("navigation")[0]?.responseStart ?? 0);
const skew = Date.parse(document.querySelector("meta[name=server-time]").content) - servedAt;
const relativeFormat = new Intl.RelativeTimeFormat("en");
const fullFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const shortDayFormat = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });

export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const now = () => Date.now() + skew;
export const isPast = (time) => Date.parse(time) < now();
export const full = (time) => fullFormat.format(new Date(time));
/** A bare date, which reads the same in every zone. */
export const day = (date) => dayFormat.format(new Date(date));
export const shortDay = (date) => shortDayFormat.format(new Date(date));

/** "in 3 hours", "2 days ago". */
export function relative(time) {
  const span = Date.parse(time) - now();
  const [unit, length] = UNITS.find(([, length, threshold]) => Math.abs(span) >= length * threshold) ?? [];
  if (unit) return relativeFormat.format(Math.round(span / length), unit);
  return span > 1000 ? "in under a minute" : "just now";
}

/** The date of the last moment before `end` in a time zone, as a `date` input holds it. */
export const lastDay = (end, timeZone) => new Date(Date.parse(end) - 1).toLocaleDateString("sv", { timeZone });

/** As a `datetime-local` input holds it. */
export function forInput(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}

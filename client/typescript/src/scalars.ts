/** A moment in RFC 3339, which `new Date()` reads. It stays a string because a `Date` would lose its microseconds. */
export type DateTime = string;

/** A calendar day, such as `2027-04-02`. */
export type Day = `${number}-${number}-${number}`;

/** A moment. A day, or a time without an offset, is in the agent's time zone. */
export type Time = Date | DateTime | Day;

/** An exact number, such as `"49.90"`. */
export type Decimal = `${number}`;

export type Json = string | number | boolean | null | Json[] | JsonObject;

export type JsonObject = { [name: string]: Json };

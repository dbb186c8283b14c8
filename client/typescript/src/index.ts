export { Client } from "./client.js";
export * from "./errors.js";
export type { ClientOptions, Logger } from "./options.js";
export type * from "./scalars.js";
export type { Turn } from "./turn.js";
export type * from "./types.js";

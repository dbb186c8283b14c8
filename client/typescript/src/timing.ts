import type { ElysiumError } from "./errors.js";

/** How long the client waits, in milliseconds. */
export const timing = {
  firstDelay: 250,
  maxDelay: 10_000,
  /** A call fails at once if the server asks for a longer wait than this. */
  maxRetryAfter: 120_000,
  /** The server sends a heartbeat every 15 seconds, so a subscription that is silent for this long is dead. */
  silence: 45_000,
  /** The backoff of a subscription is reset after a connection that lasted this long. */
  stable: 30_000,
  /** A lease lasts 15 minutes, so many renewals in a row may fail before it is lost. */
  renewal: 60_000,
};

/** Exponential backoff with jitter, so that clients do not all retry at the same moment. */
export function delay(failures: number, error: ElysiumError): number {
  const backoff = Math.min(timing.firstDelay * 2 ** failures, timing.maxDelay) * (0.5 + Math.random() / 2);
  return Math.max(backoff, (error.extensions.retryAfter ?? 0) * 1000);
}

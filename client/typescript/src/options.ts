/** A client's options, and the variables that stand in for them. */

import { InvalidError, UnauthenticatedError } from "./errors.js";

export interface ClientOptions {
  /** The server's address. It defaults to `ELYSIUM_URL`, and then to `http://127.0.0.1:8000`. */
  url?: string | undefined;
  /** It defaults to `ELYSIUM_KEY`. */
  key?: string | undefined;
  /** Only an operator key needs to name the agent. It defaults to `ELYSIUM_AGENT`. */
  agent?: string | undefined;
  /** One user's scope, as for `scoped`. It defaults to `ELYSIUM_SCOPE`. */
  scope?: string | undefined;
  /** How long one attempt waits for its answer. It defaults to 60,000. */
  timeoutMs?: number | undefined;
  /** How often a call is tried again. It defaults to 6. */
  retries?: number | undefined;
  /** Is told of failures that the client recovers from, such as a dropped subscription. It defaults to `console`. */
  logger?: Logger | undefined;
}

export interface Logger {
  warn(message: string): void;
}

export type Settings = ReturnType<typeof readOptions>;

const DEFAULT_URL = "http://127.0.0.1:8000";
// A timer that is set for longer than this fires at once.
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export function readOptions(options: ClientOptions) {
  if (typeof options !== "object") throw new InvalidError("Give the options as an object, such as `{ url, key }`.");
  const {
    url,
    // An empty key is the caller's mistake. It must not fall back on ELYSIUM_KEY, which may have more rights.
    key = variable("ELYSIUM_KEY"),
    agent = variable("ELYSIUM_AGENT") || undefined,
    scope = variable("ELYSIUM_SCOPE"),
    timeoutMs = 60_000,
    retries = 6,
    logger = console as Logger,
    ...others
  } = options;
  refuseUnknown(Object.keys(others));
  if (!(timeoutMs > 0)) throw new InvalidError("`timeoutMs` must be above 0.", { field: "timeoutMs" });
  if (!(retries >= 0)) throw new InvalidError("`retries` must be 0 or more.", { field: "retries" });
  return {
    url: serverAddress(url || variable("ELYSIUM_URL") || DEFAULT_URL),
    key: checkedKey(key),
    agent,
    scope: scope === undefined ? scope : checkedScope(scope, "scope" in options ? "`scope`" : "ELYSIUM_SCOPE"),
    timeoutMs: Math.min(timeoutMs, MAX_TIMEOUT_MS),
    retries,
    logger,
  };
}

/** A user's id that turned out to be missing must not select the shared memory. */
export function checkedScope(scope: unknown, source = "`scope`"): string {
  if (typeof scope === "string" && scope.trim()) return scope;
  const message = `${source} must be a scope's name, such as user:8, not ${JSON.stringify(scope)}.`;
  throw new InvalidError(message, { field: "scope" });
}

/** The compiler misses an option in JavaScript or in a spread. To ignore one such as `scope` would be unsafe. */
export function refuseUnknown([name]: string[]): void {
  if (name !== undefined) throw new InvalidError(`There is no option \`${name}\` here.`, { field: name });
}

/** A browser has no variables. */
function variable(name: string): string | undefined {
  return (globalThis as { process?: { env?: Record<string, string | undefined> } }).process?.env?.[name];
}

/** Takes the server's address, with or without `/graphql`. A sign-in link also works. */
function serverAddress(url: string): string {
  try {
    const { protocol, origin, pathname } = new URL(url);
    if (protocol === "http:" || protocol === "https:") return origin + pathname.replace(/(\/graphql)?\/*$/, "");
  } catch {
    // The error below says more than the parser's does.
  }
  throw new InvalidError(`\`url\` must be an address such as ${DEFAULT_URL}.`, { field: "url" });
}

function checkedKey(given: string | undefined): string {
  const key = given?.trim();
  if (!key) throw new UnauthenticatedError("No key was given. Pass one, or set ELYSIUM_KEY.", { field: "key" });
  if (/[^ -~]/.test(key)) {
    throw new UnauthenticatedError("The key holds a character that no key has. Copy it again.", { field: "key" });
  }
  return key;
}

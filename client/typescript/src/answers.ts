/** Reading the server's answers, and those that a proxy gives in its place. */

import * as errors from "./errors.js";

interface Result {
  data?: unknown;
  errors?: { message?: unknown; extensions?: errors.ErrorExtensions }[];
}

const STATUS_TOO_LARGE = 413;
const STATUS_TOO_MANY = 429;

/** The `data` of a GraphQL result that came with this response. It throws the result's first error. */
export function dataOf<Data>(body: string, response: Response, url: string): Data {
  const result = parse(body);
  const reported = result?.errors?.[0];
  if (!reported?.message && typeof result?.data === "object" && result.data) return result.data as Data;
  const error = reported?.message
    ? codedError(String(reported.message), reported.extensions)
    : foreignError(response, url);
  const wait = response.headers.get("Retry-After") ?? "";
  if (/^\d+$/.test(wait)) error.extensions.retryAfter ??= Number(wait);
  throw error;
}

function parse(body: string): Result | null {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

/** A code of a later server gives the base class. */
function codedError(message: string, extensions?: errors.ErrorExtensions): errors.ElysiumError {
  const kind = Object.values(errors).find((one) => one.code === extensions?.code && one !== errors.UnreachableError);
  return new (kind ?? errors.ElysiumError)(message, extensions ?? {});
}

/** The error for a response that came from a proxy or from some other server. */
function foreignError({ status, type, headers }: Response, url: string): errors.ElysiumError {
  const answered = `${url} answered HTTP ${status}`;
  if (status === STATUS_TOO_MANY) return new errors.RateLimitedError(`${answered}. Wait, and try again.`);
  if (status === STATUS_TOO_LARGE) return new errors.LimitExceededError(`${answered}. Send less at a time.`);
  // A browser hides the status and the target of a redirect.
  if (type === "opaqueredirect" || headers.has("Location")) {
    const target = headers.get("Location") ?? "another address";
    return new errors.UnreachableError(`${url} redirects to ${target}. Use that address.`);
  }
  return new errors.UnreachableError(`${answered} and no GraphQL result. Check that Elysium runs at that address.`);
}

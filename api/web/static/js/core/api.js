// GraphQL over HTTP.

const TIMEOUT_MS = 30_000;
const TRANSIENT_CODES = ["OFFLINE", "UNAVAILABLE", "RATE_LIMITED"];

export class ApiError extends Error {
  constructor({ message, extensions = {} }) {
    super(message);
    this.code = extensions.code;
    this.field = extensions.field;
    this.retryAfter = extensions.retryAfter;
    this.transient = TRANSIENT_CODES.includes(this.code);
  }
}

const apiError = (code, message) => new ApiError({ message, extensions: { code } });

/** Returns the operation's data, or throws an `ApiError`. */
export async function request(key, query, variables = {}) {
  if (!/^[ -~]+$/.test(key))
    throw apiError("UNAUTHENTICATED", "That is not a key. Copy it again, with nothing around it.");
  let answer;
  try {
    const response = await fetch("/graphql", {
      method: "POST",
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    answer = await response.json();
  } catch {
    answer = null;
  }
  if (answer?.errors?.length) throw new ApiError(answer.errors[0]);
  if (!answer?.data) throw apiError("OFFLINE", "The server did not answer. Check that it is running, then try again.");
  return answer.data;
}

// GraphQL over HTTP.

const TIMEOUT_MS = 30_000;
const PASSING = ["OFFLINE", "UNAVAILABLE", "RATE_LIMITED"];

export class Refusal extends Error {
  constructor({ message, extensions = {} }) {
    super(message);
    this.code = extensions.code;
    this.field = extensions.field;
    this.retryAfter = extensions.retryAfter;
    this.passing = PASSING.includes(this.code);
  }
}

const refusal = (code, message) => new Refusal({ message, extensions: { code } });

/** Returns the operation's data, or throws a `Refusal`. */
export async function request(key, query, variables = {}) {
  if (!/^[ -~]+$/.test(key))
    throw refusal("UNAUTHENTICATED", "That is not a key. Copy it again, with nothing around it.");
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
  if (answer?.errors?.length) throw new Refusal(answer.errors[0]);
  if (!answer?.data) throw refusal("OFFLINE", "The server did not answer. Check that it is running, then try again.");
  return answer.data;
}

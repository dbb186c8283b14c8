// GraphQL over HTTP.

const TIMEOUT_MS = 30_000;
const TRANSIENT_CODES = ["OFFLINE", "UNAVAILABLE", "RATE_LIMITED"];

/** The API writes its errors for programmers, with the names of its arguments. `message` is reworded for the page. */
export class ApiError extends Error {
  constructor({ message, extensions = {} }) {
    const [, name, problem = message] = message.match(/^`(\w+)` (.*)/s) ?? [];
    super(name ? `${asLabel(name)} ${plain(problem)}` : plain(problem));
    // A form puts the label of its own field before this.
    this.problem = name && plain(problem);
    this.code = extensions.code;
    this.field = extensions.field;
    this.retryAfter = extensions.retryAfter;
    this.transient = TRANSIENT_CODES.includes(this.code);
  }
}

/** "dueAt" reads "Due at". */
const asLabel = (name) => name[0].toUpperCase() + name.slice(1).replace(/[A-Z]/g, " $&").toLowerCase();

const plain = (message) =>
  message
    .replace(/^There is no such (\w+)\. Check `id`\.$/, "That $1 no longer exists. Someone may have erased it.")
    .replace(/ Check `\w+`\.$/, "")
    .replace(/`([^`]*)`/g, "“$1”");

/** A long id in a note's metadata keeps all its digits, which a JavaScript number would round. */
function exactIntegers(_, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return isRounded ? JSON.rawJSON(context.source) : value;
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
    answer = JSON.parse(await response.text(), exactIntegers);
  } catch {
    answer = null;
  }
  if (answer?.errors?.length) throw new ApiError(answer.errors[0]);
  if (!answer?.data) throw apiError("OFFLINE", "The server did not answer. Check that it is running, then try again.");
  return answer.data;
}

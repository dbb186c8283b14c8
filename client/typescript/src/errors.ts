/** What the server says about an error, beside its message. */
export interface ErrorExtensions {
  code?: string;
  /** The input that caused the error. */
  field?: string;
  /** The place of the wrong item in a list. */
  index?: number;
  /** The seconds to wait before trying again. */
  retryAfter?: number;
  [name: string]: unknown;
}

/** Any failure of a call. Its `message` says what to do next. */
export class ElysiumError extends Error {
  override readonly name: string = "ElysiumError";
  static readonly code: string = "UNKNOWN";
  readonly code: string;
  /** The input that caused the error. */
  readonly field: string | undefined;
  readonly extensions: ErrorExtensions;

  constructor(message: string, extensions: ErrorExtensions = {}, options?: { cause?: unknown }) {
    super(message, options);
    this.code = extensions.code ?? new.target.code;
    this.field = extensions.field;
    this.extensions = { ...extensions, code: this.code };
  }
}

/** The key is missing, wrong or revoked. */
export class UnauthenticatedError extends ElysiumError {
  override readonly name: string = "UnauthenticatedError";
  static override readonly code = "UNAUTHENTICATED";
}

/** The key's role does not allow this. */
export class ForbiddenError extends ElysiumError {
  override readonly name: string = "ForbiddenError";
  static override readonly code = "FORBIDDEN";
}

/** There is no such thing, or it is another agent's. */
export class NotFoundError extends ElysiumError {
  override readonly name: string = "NotFoundError";
  static override readonly code = "NOT_FOUND";
}

/** An input is wrong, and nothing was stored. */
export class InvalidError extends ElysiumError {
  override readonly name: string = "InvalidError";
  static override readonly code = "INVALID";
}

/** A name is taken, a note has changed, or an idempotency key was used with other input. */
export class ConflictError extends ElysiumError {
  override readonly name: string = "ConflictError";
  static override readonly code = "CONFLICT";
}

/** A bound of the server was passed, such as the size of a request. */
export class LimitExceededError extends ElysiumError {
  override readonly name: string = "LimitExceededError";
  static override readonly code = "LIMIT_EXCEEDED";
}

/** The claim on a reflection or an extraction has ended. */
export class ClaimExpiredError extends ElysiumError {
  override readonly name: string = "ClaimExpiredError";
  static override readonly code = "CLAIM_EXPIRED";
}

/** The key has made too many requests. `extensions.retryAfter` is the wait in seconds. */
export class RateLimitedError extends ElysiumError {
  override readonly name: string = "RateLimitedError";
  static override readonly code = "RATE_LIMITED";
}

/** The server, or a part that the call needs, is down. */
export class UnavailableError extends ElysiumError {
  override readonly name: string = "UnavailableError";
  static override readonly code = "UNAVAILABLE";
}

/** No answer came from an Elysium server. A write may have been made. */
export class UnreachableError extends UnavailableError {
  override readonly name: string = "UnreachableError";
}

/** The server failed. Its log has the details. */
export class InternalError extends ElysiumError {
  override readonly name: string = "InternalError";
  static override readonly code = "INTERNAL";
}

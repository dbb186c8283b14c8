/** Sends the operations of one agent and scope, with retries. */

import { bytesToHex, randomBytes } from "@noble/hashes/utils";
import {
  type ElysiumError,
  InternalError,
  InvalidError,
  LimitExceededError,
  RateLimitedError,
  UnavailableError,
} from "./errors.js";
import { refuseUnknown, type Settings } from "./options.js";
import { delay, timing } from "./timing.js";
import { neverConnected, type Transport } from "./transport.js";

/** How the generated code marks an operation's text with its types. */
export interface DocumentTypeDecoration<Data, Variables> {
  __apiType?: (variables: Variables) => Data;
}

export interface SendOptions {
  /** False if running the operation twice could do harm. */
  retry?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

type Context = Pick<Settings, "agent" | "scope" | "retries" | "logger">;

export class Requests {
  constructor(
    readonly transport: Transport,
    readonly context: Context,
  ) {}

  with(changes: Partial<Context>): Requests {
    return new Requests(this.transport, { ...this.context, ...changes });
  }

  /** The body for one of the client's own operations, whose `$agent` is the client's. */
  body(operation: object, variables: object): string {
    const document = String(operation);
    refuseUnknown(Object.keys(variables).filter((name) => name === "agent" || !document.includes(`$${name}:`)));
    if ("allScopes" in variables && variables.allScopes && this.context.scope) {
      throw new InvalidError("`allScopes` needs a client without a scope. Use `unscoped()`.", { field: "allScopes" });
    }
    return this.#encode(document, { ...variables, agent: this.context.agent });
  }

  async send<Data, Variables extends object>(
    operation: DocumentTypeDecoration<Data, Variables>,
    variables: NoInfer<Variables>,
    options: SendOptions = {},
  ): Promise<Data> {
    return this.#post(this.body(operation, variables), options);
  }

  /** A mutation whose attempts all carry the same idempotency key. */
  sendOnce<Data, Variables extends { idempotencyKey?: string | null | undefined }>(
    operation: DocumentTypeDecoration<Data, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Data> {
    return this.send(operation, { ...variables, idempotencyKey: variables.idempotencyKey ?? newIdempotencyKey() });
  }

  /** A caller's own document, with only the variables that it gives. */
  async execute<Data>(document: string, variables: object, options: SendOptions): Promise<Data> {
    return this.#post(this.#encode(document, variables), options);
  }

  /** Iterates over the connection that `select` finds in each result. */
  async *pages<Data, Variables extends { after?: string | null | undefined }, Node>(
    operation: DocumentTypeDecoration<Data, Variables>,
    variables: NoInfer<Variables>,
    select: (data: Data) => Page<Node>,
  ): AsyncGenerator<Node, void> {
    let page: Page<Node> | undefined;
    do {
      page = select(await this.send(operation, { ...variables, after: page?.pageInfo.endCursor }));
      yield* page.nodes;
    } while (page.pageInfo.hasNextPage);
  }

  /** The server confines a request that names a scope in its extensions: all its fields, and the ids that they take. */
  #encode(query: string, variables: object): string {
    try {
      return JSON.stringify({ query, variables, extensions: { scope: this.context.scope } }, refuseLoss);
    } catch (cause) {
      throw new InvalidError(`An input cannot be sent as JSON: ${(cause as Error).message}.`, {}, { cause });
    }
  }

  /** A request that the server certainly did not start is retried even if `retry` is false. */
  async #post<Data>(body: string, { retry = true, signal }: SendOptions): Promise<Data> {
    for (let failures = 0; ; failures++) {
      try {
        return await this.transport.post(body, signal);
      } catch (error) {
        if (!(error instanceof UnavailableError || error instanceof RateLimitedError)) throw error;
        const isSafe = retry || neverConnected(error) || error instanceof RateLimitedError;
        const wait = delay(failures, error);
        const isSpent = failures >= this.context.retries || wait > timing.maxRetryAfter;
        if (!isSafe || isSpent || this.transport.isStopped(signal)) throw error;
        await this.transport.sleep(wait, signal);
      }
    }
  }
}

export function newIdempotencyKey(): string {
  return bytesToHex(randomBytes(16));
}

/** Whether a loop that runs for ever should try again. LIMIT_EXCEEDED is how the server drops a slow subscriber. */
export function isTransient(error: unknown): error is ElysiumError {
  return [UnavailableError, RateLimitedError, LimitExceededError, InternalError].some((kind) => error instanceof kind);
}

/** `JSON.stringify` would silently turn these into `null` or `{}`, and a wrong due date would then clear the right one. */
function refuseLoss(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const given = this[name];
  const isNumeric = typeof given === "number" || given instanceof Date;
  if ((isNumeric && !Number.isFinite(Number(given))) || given instanceof Map || given instanceof Set) {
    throw new TypeError(`\`${name}\` is ${given}`);
  }
  return value;
}

/** HTTP to one server, through the `fetch` that Node and browsers both have. */

import { createParser } from "eventsource-parser";
import { dataOf } from "./answers.js";
import { UnavailableError, UnreachableError } from "./errors.js";
import { timing } from "./timing.js";

const EVENT_STREAM = "text/event-stream";
// Node's codes for a connection that was never made. A browser does not say why a request failed.
const NOT_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** A client and all that are made from it share one transport, so closing any closes all. */
export class Transport {
  readonly url: string;
  readonly #key: string;
  readonly #timeoutMs: number;
  readonly #tasks = new Set<AbortController>();
  #closed = false;

  constructor(url: string, key: string, timeoutMs: number) {
    this.url = url;
    this.#key = key;
    this.#timeoutMs = timeoutMs;
  }

  /** Whether the client is closed, or the caller has aborted this signal. */
  isStopped(signal?: AbortSignal): boolean {
    return this.#closed || Boolean(signal?.aborted);
  }

  close(): void {
    this.#closed = true;
    for (const task of this.#tasks) task.abort();
  }

  /** A controller that `close` and the signal both abort. Abort it when its work is done, to release it. */
  task(signal?: AbortSignal): AbortController {
    const task = new AbortController();
    const abort = () => task.abort();
    this.#tasks.add(task);
    signal?.addEventListener("abort", abort);
    task.signal.addEventListener("abort", () => {
      this.#tasks.delete(task);
      signal?.removeEventListener("abort", abort);
    });
    if (this.isStopped(signal)) abort();
    return task;
  }

  /** Ends early if it is stopped. */
  async sleep(ms: number, signal?: AbortSignal): Promise<void> {
    const task = this.task(signal);
    if (task.signal.aborted) return;
    const timer = setTimeout(() => task.abort(), ms);
    await new Promise((wake) => task.signal.addEventListener("abort", wake));
    clearTimeout(timer);
  }

  async post<Data>(body: string, signal?: AbortSignal): Promise<Data> {
    const task = this.task(signal);
    try {
      return await this.#read(await this.#request(body, "application/json", task), task);
    } finally {
      task.abort();
    }
  }

  /** The events of one connection. It always ends by throwing, since the server has no reason to end a subscription. */
  async *events<Data>(body: string, onOpen: () => void, signal?: AbortSignal): AsyncGenerator<Data, never> {
    const task = this.task(signal);
    try {
      const response = await this.#request(body, EVENT_STREAM, task);
      const isStream = response.headers.get("Content-Type")?.startsWith(EVENT_STREAM);
      if (!isStream || !response.body) {
        await this.#read(response, task);
        throw new UnreachableError(`${this.url} answered with no events. Check that Elysium runs at that address.`);
      }
      onOpen();
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      const results: string[] = [];
      const parser = createParser({ onEvent: ({ event, data }) => event === "next" && results.push(data) });
      for (;;) {
        const { done, value } = await this.#within(timing.silence, reader.read(), task);
        if (done) throw new UnavailableError("The server ended the subscription.");
        parser.feed(value);
        for (const result of results.splice(0)) yield dataOf<Data>(result, response, this.url);
      }
    } finally {
      task.abort();
    }
  }

  #request(body: string, accept: string, task: AbortController): Promise<Response> {
    const headers = { Authorization: `Bearer ${this.#key}`, "Content-Type": "application/json", Accept: accept };
    const init = { method: "POST", headers, body, redirect: "manual", signal: task.signal } as const;
    return this.#within(this.#timeoutMs, fetch(`${this.url}/graphql`, init), task);
  }

  async #read<Data>(response: Response, task: AbortController): Promise<Data> {
    return dataOf(await this.#within(this.#timeoutMs, response.text(), task), response, this.url);
  }

  /** Waits for the network, and aborts the task if that takes too long. */
  async #within<T>(ms: number, work: Promise<T>, task: AbortController): Promise<T> {
    const timer = setTimeout(() => task.abort(new Error(`waited ${ms} ms`)), ms);
    try {
      return await work;
    } catch (failure) {
      throw this.#unreachable(task.signal.reason ?? failure);
    } finally {
      clearTimeout(timer);
    }
  }

  #unreachable(failure: Error): UnreachableError {
    if (this.#closed) return new UnreachableError("The client has been closed.");
    // Node wraps the reason in an error that only says "fetch failed".
    const cause = failure.cause instanceof Error ? failure.cause : failure;
    const reason = cause.message || codeOf(cause);
    const cors = globalThis.document ? `, and that ELYSIUM_CORS_ORIGINS lists ${location.origin}` : "";
    const message = `No answer from ${this.url} (${reason}). Check that the server runs there${cors}.`;
    return new UnreachableError(message, {}, { cause });
  }
}

/** Whether the request certainly did not reach the server. */
export function neverConnected(error: Error): boolean {
  return NOT_CONNECTED.includes(codeOf(error.cause));
}

function codeOf(cause: unknown): string {
  return (cause as { code?: string } | undefined)?.code ?? "";
}

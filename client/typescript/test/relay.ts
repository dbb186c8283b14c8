import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

type Fault = (response: ServerResponse) => void;

/** Stands between a client and its server, and fails on demand. */
export class Relay {
  readonly requests: { query: string; variables: Record<string, unknown> }[] = [];
  /** The bodies of the requests that the server has answered. */
  readonly answered: string[] = [];
  /** For each field named here, the next request for it is carried out and its answer lost. */
  readonly lose: string[] = [];
  /** These answer the next requests in the server's place. */
  readonly faults: Fault[] = [];
  refusesStreams = false;
  /** The subscriptions that the server has accepted and that are still open. */
  readonly streams = new Set<IncomingMessage>();
  readonly #listener = createServer((incoming, response) => this.#carry(incoming, response));
  #port = 0;

  constructor(readonly target: string) {}

  get url(): string {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** After `close`, it listens on the same port again. */
  async listen(): Promise<this> {
    await once(this.#listener.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = (this.#listener.address() as AddressInfo).port;
    return this;
  }

  sent(field: string) {
    return this.requests.filter(({ query }) => query.includes(`${field}(`));
  }

  reply(status: number, body = "", headers = {}): void {
    this.faults.push((response) => response.writeHead(status, headers).end(body));
  }

  cut(): void {
    for (const stream of this.streams) stream.destroy(new Error("Cut"));
  }

  /** Passes nothing more on, but closes nothing, as when a cable is pulled. */
  freeze(): void {
    for (const stream of this.streams) stream.unpipe();
  }

  close(): void {
    this.#listener.close();
    this.#listener.closeAllConnections();
  }

  async #carry(incoming: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const body = await buffer(incoming);
    const isStream = incoming.headers.accept === "text/event-stream";
    this.requests.push(JSON.parse(String(body)));
    const fault = this.faults.shift();
    if (fault) return fault(response);
    if (isStream && this.refusesStreams) return response.destroy();
    const isLost = body.includes(`${this.lose[0]}(`) && this.lose.shift();
    const onward = request(`${this.target}/graphql`, { method: "POST", headers: incoming.headers, agent: false });
    response.on("close", () => onward.destroy());
    onward.on("error", () => response.destroy());
    onward.on("response", (answer) => {
      this.answered.push(String(body));
      if (isLost) return response.destroy();
      if (isStream) this.streams.add(answer.on("close", () => this.streams.delete(answer)));
      response.writeHead(answer.statusCode ?? 500, answer.headers).flushHeaders();
      return answer.on("error", () => response.destroy()).pipe(response);
    });
    return onward.end(body);
  }
}

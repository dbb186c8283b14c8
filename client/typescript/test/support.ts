/**
 * These tests need a server, so pytest runs them, from `tests/typescript/test_client.py`. It sets ELYSIUM_URL, an
 * operator's ELYSIUM_KEY, and CONTROL_URL, through which a test restarts the server or moves its clock.
 */

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test as nodeTest } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Client, type ClientOptions } from "../src/index.js";
import { timing } from "../src/timing.js";
import { Relay } from "./relay.js";

const WAIT_MS = 60_000;
const BRIEF = { ...timing, firstDelay: 5, maxDelay: 100 };

type Fixtures = Awaited<ReturnType<typeof newAgent>>;

/** Each test gets a new agent. */
export function test(name: string, run: (fixtures: Fixtures) => Promise<void>): void {
  nodeTest(name, { timeout: WAIT_MS }, async (context) => {
    Object.assign(timing, BRIEF);
    const fixtures = await newAgent();
    for (const open of [fixtures.memory, fixtures.admin, fixtures.relay]) context.after(() => open.close());
    await run(fixtures);
  });
}

async function newAgent() {
  const agent = `test-${randomUUID()}`;
  const admin = new Client({ agent });
  const { apiKeyCreate: key } = await admin.execute<{ apiKeyCreate: { secret: string; apiKey: { id: string } } }>(
    `mutation($agent: String!) {
      agentCreate(name: $agent) { id }
      apiKeyCreate(name: "test", role: AGENT, agent: $agent) { secret apiKey { id } }
    }`,
    { agent },
  );
  const relay = await new Relay(admin.url).listen();
  const warnings: string[] = [];
  const connect = (options: ClientOptions = {}) =>
    new Client({ url: relay.url, key: key.secret, logger: { warn: (line) => warnings.push(line) }, ...options });
  return {
    agent,
    /** A client with the operator's key, straight to the server. */
    admin,
    /** A client with the agent's key, behind the relay. */
    memory: connect(),
    connect,
    relay,
    warnings,
    revoke: () => admin.execute("mutation($id: ID!) { apiKeyRevoke(id: $id) { id } }", key.apiKey),
    requestReflection: () =>
      admin.execute("mutation($agent: String) { reflectionRequest(agent: $agent) { id } }", { agent }),
  };
}

export const server = {
  restart: () => control("restart"),
  /** Ends every subscription, as the server does to one that has fallen behind. */
  dropSubscribers: () => control("drop_subscribers"),
  tick: (minutes: number) => control(`tick/${minutes}`),
};

async function control(path: string): Promise<void> {
  assert.equal((await fetch(`${process.env.CONTROL_URL}/${path}`, { method: "POST" })).status, 204);
}

export async function eventually(condition: () => unknown): Promise<void> {
  for (const deadline = Date.now() + WAIT_MS; !(await condition()); await pause(5)) assert(Date.now() < deadline);
}

/** Up to `count` items. It leaves the iteration open. */
export async function take<T>(items: AsyncIterator<T>, count = Number.POSITIVE_INFINITY): Promise<T[]> {
  const taken: T[] = [];
  while (taken.length < count) {
    const next = await items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

export function texts(items: { text: string }[]): string[] {
  return items.map((item) => item.text);
}

export function numbered(word: string, count: number, start = 0): string[] {
  return Array.from({ length: count }, (_, number) => `${word} ${start + number}`);
}

/** The user and the assistant say these in turn. */
export function chat(...contents: unknown[]) {
  return contents.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
}

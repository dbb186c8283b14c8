import assert from "node:assert/strict";
import { Client } from "../src/index.js";
import { timing } from "../src/timing.js";
import { eventually, numbered, server, take, test, texts } from "./support.js";

const lessons = (sentences: string[]) => sentences.map((text) => ({ text, kind: "LESSON" as const }));

test("a drop before the first lesson leaves no gap", async ({ memory, admin, relay, warnings }) => {
  await admin.learn("Too early");
  const heard = take(memory.watchLessons(), 2);
  await eventually(() => relay.streams.size);
  relay.refusesStreams = true;
  relay.cut();
  await admin.learn("While away");
  // That is more than the retries of a call.
  await eventually(() => relay.sent("lessonAdded").length > 8);
  relay.refusesStreams = false;
  await admin.learn("Afterwards");
  assert.deepEqual(texts(await heard), ["While away", "Afterwards"]);
  assert.match(warnings.join(), /^The subscription was interrupted/);
});

test("each lesson comes once across drops and a restart", async ({ memory, admin, relay }) => {
  const watch = memory.watchLessons({ after: await memory.lessonCursor() });
  const saved: string[] = [];
  const heard: string[] = [];
  for (const mishap of [() => relay.cut(), server.restart, server.dropSubscribers, () => relay.cut()]) {
    const batch = numbered("Lição 🎓", 3, saved.length);
    await admin.rememberAll(lessons(batch));
    saved.push(...batch);
    heard.push(...texts(await take(watch, saved.length - heard.length - 1)));
    await mishap();
  }
  await admin.learn("The last");
  assert.deepEqual([...heard, ...texts(await take(watch, 2))], [...saved, "The last"]);
  assert(relay.sent("lessonAdded").length >= 5);
});

test("a reader who pauses through a long replay misses nothing", async ({ memory, relay }) => {
  const saved = numbered("Lesson", 120);
  await memory.rememberAll(lessons(saved));
  const watch = memory.watchLessons({ after: "0" });
  const first = await take(watch, 1);
  relay.cut();
  assert.deepEqual(texts([...first, ...(await take(watch, 119))]), saved);
});

test("a connection that goes silent is replaced", async ({ memory, admin, relay, warnings }) => {
  timing.silence = 300;
  const heard = take(memory.watchLessons(), 1);
  await eventually(() => relay.streams.size);
  relay.freeze();
  await admin.learn("Unheard at first");
  assert.deepEqual(texts(await heard), ["Unheard at first"]);
  assert.match(warnings.join(), /waited 300 ms/);
});

test("each promise comes once for its due date, across a drop", async ({ memory, admin, relay }) => {
  const { note } = await admin.scoped("ann").remember("Long overdue", "PROMISE", { dueAt: "2020-01-01" });
  const watch = memory.watchPromises({ allScopes: true });
  assert.deepEqual(texts(await take(watch, 1)), ["Long overdue"]);
  relay.cut();
  await admin.remember("Due while away", "PROMISE", { dueAt: new Date(Date.parse(note.createdAt) + 1000) });
  await server.tick(1);
  assert.deepEqual(texts(await take(watch, 1)), ["Due while away"]);
});

test("a watch keeps to its scope and its agent", async ({ memory, agent }) => {
  const after = await memory.lessonCursor();
  const operator = new Client();
  await operator.learn("Another agent's");
  await memory.scoped("bob").learn("Bob's");
  await memory.scoped("ann").learn("Ann's");
  const first = async (client: Client) => texts(await take(client.watchLessons({ after }), 1))[0];
  const firsts = await Promise.all([operator, operator.forAgent(agent), memory.scoped("ann")].map(first));
  operator.close();
  assert.deepEqual(firsts, ["Another agent's", "Bob's", "Ann's"]);
});

test("what a retry cannot fix is thrown", async ({ memory, connect, relay, revoke }) => {
  await assert.rejects(connect({ key: "wrong" }).watchLessons({ after: "0" }).next(), { code: "UNAUTHENTICATED" });
  await assert.rejects(memory.watchLessons({ after: "yesterday" }).next(), { code: "INVALID" });
  relay.reply(200, "<html>");
  await assert.rejects(connect({ retries: 0 }).watchLessons({ after: "0" }).next(), { name: "UnreachableError" });

  await eventually(() => !relay.streams.size);
  const revoked = assert.rejects(memory.watchLessons().next(), { code: "UNAUTHENTICATED" });
  await eventually(() => relay.streams.size);
  await revoke();
  await revoked;
});

test("a break, a signal and closing each end the connection", async ({ memory, relay, warnings }) => {
  await memory.learn("One");
  for await (const _ of memory.watchLessons({ after: "0" })) break;
  await eventually(() => !relay.streams.size);
  assert.deepEqual(await take(memory.watchLessons({ signal: AbortSignal.abort() })), []);

  const stop = new AbortController();
  for (const end of [() => stop.abort(), () => memory.close()]) {
    const heard = take(memory.watchLessons(stop.signal.aborted ? {} : { signal: stop.signal }));
    await eventually(() => relay.streams.size);
    end();
    assert.deepEqual(await heard, []);
    await eventually(() => !relay.streams.size);
  }
  assert.deepEqual(warnings, []);
});

import assert from "node:assert/strict";
import * as elysium from "../src/index.js";
import { chat, eventually, take, test, texts } from "./support.js";

test("each refusal has its class, code and field", async ({ memory, connect, relay }) => {
  const { note } = await memory.remember("Once", "IDEA", { idempotencyKey: "once" });
  const refusals = [
    [() => memory.remember("Too important", "IDEA", { importance: 9 }), elysium.InvalidError, "importance"],
    [() => memory.remember("Other", "IDEA", { idempotencyKey: "once" }), elysium.ConflictError, "idempotencyKey"],
    [() => memory.sources("999999"), elysium.NotFoundError, "note"],
    [() => memory.eraseNote(note.id), elysium.ForbiddenError, undefined],
    [() => connect({ key: "wrong" }).lessons(), elysium.UnauthenticatedError, undefined],
  ] as const;
  for (const [call, kind, field] of refusals) {
    await assert.rejects(call, (error: elysium.ElysiumError) => {
      assert.deepEqual([error.constructor, error.name, error.code, error.field], [kind, kind.name, kind.code, field]);
      return true;
    });
  }
  relay.reply(200, JSON.stringify({ errors: [{ message: "From a later server", extensions: { code: "NEW" } }] }));
  await assert.rejects(memory.lessons(), { name: "ElysiumError", code: "NEW", message: "From a later server" });
});

test("what JSON would lose is refused", async ({ memory, relay }) => {
  const cycle: Record<string, unknown> = {};
  cycle.again = cycle;
  await assert.rejects(memory.update("1", { dueAt: new Date("soon") }), { code: "INVALID", message: /dueAt/ });
  for (const metadata of [Number.NaN, new Map([[1, 2]]), 1n, cycle]) {
    await assert.rejects(memory.remember("Odd", "IDEA", { metadata }), { code: "INVALID", message: /as JSON/ });
  }
  assert.equal(relay.requests.length, 0);
});

test("a write whose answer is lost is made once", async ({ memory, relay }) => {
  relay.lose.push("noteSave", "noteSave", "notesSave", "lessonSave", "lessonRate");
  relay.lose.push("thoughtOpen", "experienceRecord", "transcriptSave");
  assert.equal((await memory.remember("A fact")).outcome, "ADDED");
  assert.equal((await memory.rememberAll([{ text: "Another" }]))[0]?.version, 1);
  const lesson = await memory.learn("A lesson");
  assert.deepEqual([lesson.outcome, (await memory.rate(lesson.note.id, { helpful: true })).helpful], ["ADDED", 1]);
  await memory.think("A thought");
  await memory.record("A move");
  await memory.addMessages(chat("yes"), "chat", { append: true });
  assert.deepEqual(texts(await take(memory.experience())), ["A move", "A thought"]);
  assert.deepEqual([texts(await take(memory.messages("chat"))), relay.lose], [["yes"], []]);
});

test("an unsafe write is sent again only if it certainly did not start", async ({ memory, admin, relay }) => {
  const { note } = await admin.remember("First");
  relay.close();
  const waiting = memory.update(note.id, { text: "Second" });
  await assert.rejects(new elysium.Client({ url: relay.url, retries: 0 }).health(), { message: /ECONNREFUSED/ });
  await relay.listen();
  assert.equal((await waiting).version, 2);

  relay.reply(429);
  assert.equal((await memory.update(note.id, { text: "Third" })).version, 3);
  relay.lose.push("noteUpdate", "noteReinforce");
  await assert.rejects(memory.update(note.id, { text: "Fourth" }), { name: "UnreachableError", code: "UNAVAILABLE" });
  await assert.rejects(memory.execute(`mutation { noteReinforce(id: ${note.id}) { id } }`), elysium.UnavailableError);
  assert.deepEqual([relay.sent("noteUpdate").length, relay.sent("noteReinforce").length], [4, 1]);
});

test("a proxy's answers are retried or explained", async ({ memory, connect, relay }) => {
  relay.reply(502, "<h1>Bad gateway</h1>");
  relay.reply(200, JSON.stringify({ errors: [{ message: "Down", extensions: { code: "UNAVAILABLE" } }] }));
  assert.deepEqual(await memory.lessons(), []);
  relay.reply(429, "", { "Retry-After": "3600" });
  await assert.rejects(memory.lessons(), { extensions: { code: "RATE_LIMITED", retryAfter: 3600 } });
  relay.reply(413);
  await assert.rejects(memory.lessons(), elysium.LimitExceededError);

  const once = connect({ retries: 0 });
  relay.reply(308, "", { Location: `${relay.url}/elsewhere` });
  await assert.rejects(once.lessons(), { message: /redirects to .*elsewhere/ });
  for (const body of ["", "null", "[]", '{"data": 1}', '{"errors": "no"}']) {
    relay.reply(200, body);
    await assert.rejects(once.lessons(), { name: "UnreachableError", message: /no GraphQL result/ });
  }
});

test("a call ends at its timeout, after its retries, or when the client closes", async ({ memory, connect, relay }) => {
  const neverAnswer = () => {};
  relay.faults.push(neverAnswer, (response) => response.writeHead(200).write("{"));
  await assert.rejects(connect({ timeoutMs: 500, retries: 1 }).lessons(), { message: /waited 500 ms/ });
  await eventually(() => relay.requests.length === 2);

  relay.faults.push(neverAnswer);
  const waiting = memory.scoped("user:8").lessons();
  await eventually(() => relay.requests.length === 3);
  memory.close();
  await assert.rejects(waiting, { message: /has been closed/ });
  await assert.rejects(memory.lessons(), { message: /has been closed/ });
});

import assert from "node:assert/strict";
import { inspect } from "node:util";
import { Client, type DateTime, type Day, type Json } from "../src/index.js";
import { chat, numbered, server, take, test, texts } from "./support.js";

test("a thought opens with the promises and lessons, and is settled", async ({ memory }) => {
  const { note: promise } = await memory.remember("Send Priya the invoice", "PROMISE", { importance: 4 });
  const { note: lesson } = await memory.learn("Confirm the address before sending an invoice.");
  const { thought, briefing } = await memory.think("Priya asks for her invoice", { maxCharacters: 2000 });
  assert.deepEqual([briefing.openPromises, briefing.lessons].map(texts), [[promise.text], [lesson.text]]);
  assert.match(briefing.text, /Send Priya the invoice/);

  const settled = await memory.settle(thought.id, "It bounced", { succeeded: false });
  assert.deepEqual([settled.status, settled.succeeded, settled.result], ["CONFIRMED", false, "It bounced"]);
  const goal = await memory.record("Get paid", "GOAL");
  assert.deepEqual(await take(memory.experience()), [goal, settled]);
  assert.deepEqual(await take(memory.experience({ kinds: ["GOAL"] })), (await memory.briefing()).openGoals);
  assert.deepEqual(await take(memory.experience({ statuses: ["CONFIRMED"], succeeded: false })), [settled]);
  const { helpful, trackRecord } = await memory.rate(lesson.id, { helpful: true });
  assert.deepEqual([helpful, trackRecord?.failed, (await memory.weeks({ last: 1 }))[0]?.failed], [1, 1, 1]);
  assert.deepEqual(texts(await memory.promises()), [promise.text]);
  assert.deepEqual(texts(await memory.lessons()), [lesson.text]);
  assert.equal((await memory.agent()).openPromiseCount, 1);
});

test("times, days and JSON keep their values and have types", async ({ memory }) => {
  const metadata = { order: [1, { paid: null }] };
  const { note } = await memory.remember("Call back", "PROMISE", { dueAt: "2031-04-02", metadata });
  const typed: [DateTime, Day | null, Json] = [note.createdAt, note.dueDate, note.metadata];
  assert.deepEqual(typed.slice(1), ["2031-04-02", metadata]);
  // @ts-expect-error A time is neither `any` nor a number.
  note.createdAt satisfies number;

  await server.tick(1);
  const dueAt = new Date("2031-05-06T07:08:09.010Z");
  const moved = await memory.update(note.id, { dueAt, metadata: null, text: "Call back later", ifVersion: 1 });
  assert.deepEqual([new Date(moved.dueAt ?? ""), moved.dueDate, moved.metadata], [dueAt, null, null]);
  assert.deepEqual(texts(await memory.history(note.id)), ["Call back", "Call back later"]);
  assert.deepEqual(texts(await take(memory.notes({ asOf: note.createdAt }))), ["Call back"]);
  assert.equal((await memory.reinforce(note.id)).reinforcedAt, moved.updatedAt);
  await memory.update(note.id, { status: "ARCHIVED" });
  assert.equal((await memory.restore(note.id)).note.status, "OPEN");
  assert.deepEqual([await memory.note("999999"), await memory.history("999999")], [null, []]);
});

test("a search finds notes, messages and experience, or notes alone", async ({ memory }) => {
  const first = await memory.remember("The walrus lives in Porto", "PERSON", { tags: ["zoo"] });
  const second = await memory.remember("The walrus lives in Porto now", "PERSON", { findSimilar: true });
  assert.deepEqual([first.similar, texts(second.similar)], [[], [first.note.text]]);
  await memory.addMessages(chat("Have you seen the walrus?"), "chat");
  await memory.record("Fed the walrus", "MOVE", { status: "CONFIRMED" });

  const counts = async (options = {}) => {
    const { hits, messages, experience } = await memory.search("walrus", options);
    return [hits.length, messages.length, experience.length];
  };
  assert.deepEqual(await counts({ tags: [], createdAfter: new Date(0) }), [2, 1, 1]);
  assert.deepEqual(await counts({ tags: ["zoo"] }), [1, 0, 0]);
  assert.deepEqual(await counts({ notesOnly: true, first: 1 }), [1, 0, 0]);
});

test("long lists come whole, a page at a time", async ({ memory, relay }) => {
  const facts = numbered("Fact", 205);
  const [note] = await memory.rememberAll(facts.map((text) => ({ text })));
  assert.deepEqual(texts(await take(memory.notes({ order: "OLDEST", kinds: ["WORLDVIEW"] }))), facts);
  assert.equal(relay.sent("notes").length, 3);
  assert.equal((await take(memory.export())).length, facts.length);
  assert(note);

  const edits = numbered("Edit", 101);
  const fields = edits.map((text, n) => `e${n}: noteUpdate(id: $id, changes: {text: "${text}"}) { id }`);
  await memory.execute(`mutation($id: ID!) { ${fields.join(" ")} }`, { id: note.id });
  assert.deepEqual(texts(await memory.history(note.id)), [note.text, ...edits]);
});

test("a scoped client stays in its scope", async ({ memory, admin, connect }) => {
  const [ann, bob] = [memory.scoped("user:ann"), connect({ scope: "user:bob" })];
  await memory.remember("The shop is in Porto");
  const { note } = await ann.remember("Lives in Porto", "PERSON", { key: "home" });
  assert.deepEqual(texts(await take(bob.notes())), ["The shop is in Porto"]);
  assert.equal(await bob.note(note.id), null);
  assert.deepEqual(await bob.execute("query($id: ID!) { note(id: $id) { id } }", { id: note.id }), { note: null });
  assert.equal((await bob.unscoped().search("Porto", { allScopes: true })).hits.length, 2);
  await assert.rejects(bob.promises({ allScopes: true }), { code: "INVALID", field: "allScopes" });
  await assert.rejects(bob.extraction(), { code: "FORBIDDEN" });

  assert.equal((await take(memory.scopes({ startingWith: "user:" })))[0]?.name, "user:ann");
  await assert.rejects(memory.eraseScope("user:ann"), { name: "ForbiddenError" });
  assert.equal((await admin.eraseScope("user:ann", { dryRun: true })).notes, 1);
  assert.equal((await admin.eraseScope("user:ann")).notes, 1);
  assert.deepEqual(await take(memory.scopes()), []);
});

test("a scope that is missing or misplaced never selects the shared memory", async ({ memory, connect }) => {
  for (const scope of ["", " ", null, 8] as string[]) {
    assert.throws(() => memory.scoped(scope), { code: "INVALID", field: "scope" });
    assert.throws(() => connect({ scope }), { code: "INVALID", field: "scope" });
  }
  assert.throws(() => memory.scoped(undefined as never), { field: "scope" });
  const misplaced = { scope: "user:8" } as never;
  for (const call of [
    () => memory.think("Hello", misplaced),
    () => memory.remember("Hello", "PERSON", misplaced),
    () => memory.search("Hello", misplaced),
    () => memory.addMessages(chat("Hello"), "chat", misplaced),
    () => memory.openTurn("Hello", "chat", misplaced),
    () => memory.watchLessons(misplaced).next(),
  ]) {
    await assert.rejects(call, { code: "INVALID", message: /scope/ });
  }
});

test("limits are exact, and things are erased", async ({ memory, admin, agent }) => {
  const limit =
    'mutation($agent: String) { limitSet(agent: $agent, limit: {name: "spend", maximum: "49.9"}) { name } }';
  await admin.execute(limit, { agent });
  const checks = await Promise.all([49.9, "49.900000000000000001"].map((sum) => memory.checkLimit("spend", sum)));
  assert.deepEqual(
    checks.map((check) => check.allowed),
    [true, false],
  );
  assert.deepEqual(await memory.checkLimit("unknown", 0), { allowed: false, limit: null });

  await admin.eraseNote((await memory.remember("Private")).note.id);
  await admin.eraseExperience((await memory.record("Private")).id);
  assert.deepEqual([await take(memory.notes()), await take(memory.experience())], [[], []]);
});

test("an address and a key are taken as people paste them, and the key is never printed", async (given) => {
  const { admin, agent, connect } = given;
  for (const url of [`${admin.url}/`, ` ${admin.url}/graphql/\n`, `${admin.url}/#key=abc`]) {
    assert.equal((await connect({ url }).viewer()).agent?.name, agent);
  }
  const pasted = new Client({ key: ` ${process.env.ELYSIUM_KEY}\n`, timeoutMs: Number.POSITIVE_INFINITY });
  assert.equal((await pasted.forAgent(agent).agent()).name, agent);
  assert((await pasted.health()).ready);
  assert(!inspect(pasted, { depth: null, showHidden: true }).includes(`${process.env.ELYSIUM_KEY}`));

  for (const [field, value] of [
    ["url", "localhost:8000"],
    ["url", "no address"],
    ["key", ""],
    ["key", "ely_“abc”"],
    ["timeoutMs", 0],
    ["retries", Number.NaN],
    ["apiKey", "abc"],
  ] as const) {
    assert.throws(() => connect({ [field]: value }), { field });
  }
  assert.throws(() => new Client(admin.url as never), { code: "INVALID" });
});

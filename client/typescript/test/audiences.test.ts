import assert from "node:assert/strict";
import { ForbiddenError } from "../src/index.js";
import { take, test, texts } from "./support.js";

test("a note is saved, edited, filtered and shared", async ({ memory }) => {
  const ann = memory.scoped("ann");
  const { note } = await memory.remember("The margin is a third", "IDEA", { shared: false });
  const byModel = (await memory.remember("Use PGPASSWORD=hunter2secret", "IDEA", { byModel: true })).note;
  assert.deepEqual([note.shared, byModel.shared, byModel.text], [false, false, "Use PGPASSWORD=[masked]"]);
  assert.deepEqual(await take(ann.notes()), []);
  await memory.addMessages([{ role: "user", content: "What is the margin?" }], "chat");
  const { hits, messages } = await memory.search("margin", { shared: false });
  assert.deepEqual([hits.length, messages], [1, []]);
  assert.deepEqual((await memory.search("margin", { pinned: false })).messages, []);
  assert.match(hits[0]?.line ?? "", /^- \[id \d+, idea, .*\] "The margin is a third"$/);
  assert.equal((await memory.update(note.id, { shared: true })).shared, true);
  await memory.share(byModel.id, "Ask for the password");
  assert.deepEqual(texts(await take(ann.notes())).sort(), ["Ask for the password", "The margin is a third"]);
});

test("the agent's lessons wait, and go with the scope that they cite", async ({ memory, admin, requestReflection }) => {
  const move = await memory.scoped("ann").record("Rang Ann at dawn", "MOVE", { succeeded: false });
  assert.equal(move.status, "CONFIRMED");
  await requestReflection();
  await memory.reflect(() => ({ lessons: [{ text: "Ann sleeps late", evidence: [move.id] }] }));
  const waiting = await memory.waitingLessons();
  assert.deepEqual(texts(waiting), ["Ann sleeps late"]);
  const { trustsScopes, scopesReflect } = await memory.agent();
  assert.deepEqual([trustsScopes, scopesReflect], [false, true]);
  const { existed, lessonsErased, lessonsToReview } = await admin.eraseScope("ann");
  assert.deepEqual([existed, lessonsErased, lessonsToReview], [true, [waiting[0]?.id], []]);
  assert.equal((await admin.eraseScope("ann")).existed, false);
  assert.equal(await admin.safetyCopyExpiresAt(), null);
});

test("a scoped client carries out its own reflection, and a bound key cannot", async (fixtures) => {
  const { memory, admin, agent, connect } = fixtures;
  const ann = memory.scoped("ann");
  await ann.record("Rang Ann at dawn", "MOVE", { succeeded: false });
  const { apiKeyCreate } = await admin.scoped("ann").execute<{ apiKeyCreate: { secret: string } }>(
    `mutation($agent: String) {
      reflectionRequest(agent: $agent) { id }
      apiKeyCreate(name: "hers", role: AGENT, agent: $agent) { secret }
    }`,
    { agent },
  );
  const conclude = () => ({ lessons: ["Ring Ann after nine"] });
  await assert.rejects(connect({ key: apiKeyCreate.secret }).reflect(conclude), ForbiddenError);
  assert.equal(await memory.scoped("bob").reflect(conclude), null);
  const done = await ann.reflect(conclude);
  assert.deepEqual([done?.scope, done?.lessons[0]?.scope], ["ann", "ann"]);
  assert.deepEqual(await take(memory.reflections({ allScopes: true })), [done]);
});

test("a time without an offset is the agent's", async ({ memory, admin, agent }) => {
  const move = 'mutation($agent: String!) { agentUpdate(name: $agent, timeZone: "America/Los_Angeles") { id } }';
  await admin.execute(move, { agent });
  const { note } = await memory.remember("Call Sam", "PROMISE", { dueAt: "2026-03-01T15:00" });
  const [said] = await memory.addMessages([{ role: "user", content: "Hi", createdAt: "2026-03-01T15:00" }], "chat");
  assert.deepEqual([note.dueAt, said?.createdAt], Array(2).fill("2026-03-01T23:00:00+00:00"));
});

test("a scope has its own zone, in which a pinned note ends", async ({ admin }) => {
  assert.equal((await admin.setTimeZone("ann", "Asia/Tokyo")).timeZone, "Asia/Tokyo");
  const { note } = await admin.scoped("ann").remember("In Rome", "PERSON", { pinned: true, expiresAt: "2031-03-01" });
  assert.deepEqual([note.pinned, note.expiresAt], [true, "2031-03-01T15:00:00+00:00"]);
  assert.equal((await admin.setTimeZone("ann", null)).timeZone, null);
});

test("erasing the conversation leaves nothing of the turn", async ({ memory, admin }) => {
  // Neither text of the thought is that of a message, so only its id links them.
  await memory.turn("Biopsy question", "chat", (turn) => {
    turn.add({ role: "user", content: "Was it positive?" });
    turn.result = "The biopsy came back positive";
    turn.succeeded = true;
  });
  assert.match((await memory.briefing("biopsy")).text, /Tried before\n.*biopsy came back/);
  await admin.eraseConversation("chat");
  assert.doesNotMatch((await memory.briefing("biopsy")).text, /biopsy/i);
});

test("a lesson that is shared late comes once across a dropped connection", async ({ memory, relay }) => {
  const { note } = await memory.learn("Haggle", { shared: false });
  await memory.learn("Be brief");
  const lessons = memory.scoped("ann").watchLessons({ after: "0" });
  assert.equal((await lessons.next()).value?.text, "Be brief");
  await memory.share(note.id);
  assert.equal((await lessons.next()).value?.text, "Haggle");
  relay.cut();
  await memory.learn("Be kind");
  assert.equal((await lessons.next()).value?.text, "Be kind");
});

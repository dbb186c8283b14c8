import assert from "node:assert/strict";
import type { Client, ExtractionClaim } from "../src/index.js";
import { timing } from "../src/timing.js";
import { chat, eventually, server, take, test, texts } from "./support.js";

/** A model's reply that draws one note from the first new message. */
function noting(text: string, { prompt }: Pick<ExtractionClaim, "prompt">): string {
  const source = Number(/## New messages.*?\[id (\d+)/s.exec(prompt)?.[1]);
  return JSON.stringify({ notes: [{ text, kind: "person", sources: [source] }] });
}

async function lastError(memory: Client) {
  return (await take(memory.reflections()))[0]?.lastError;
}

test("a reflection takes a model's reply or a conclusion", async ({ memory, relay, requestReflection }) => {
  assert.equal(await memory.reflect(() => assert.fail("None is due")), null);
  const move = await memory.record("Guessed a date", "MOVE", { status: "CONFIRMED", succeeded: false });
  await requestReflection();
  const concluded = await memory.reflect(async ({ prompt, reflection }) => {
    assert.match(prompt, /Guessed a date/);
    const evidence = (await take(memory.studied(reflection.id))).map((one) => one.id);
    return { lessons: [{ text: "Check the stock.", importance: 5, evidence }, "Ask first."] };
  });
  assert.deepEqual(texts(concluded?.lessons ?? []), ["Check the stock.", "Ask first."]);
  assert.deepEqual(concluded?.lessons[0]?.evidence, [{ id: move.id }]);

  await requestReflection();
  relay.lose.push("reflectionClaim", "reflectionAnswer");
  const answered = await memory.reflect(() => '{"lessons": [{"text": "Be brief."}]}', { maxCharacters: 9000 });
  assert.deepEqual([texts(answered?.lessons ?? []), relay.lose], [["Be brief."], []]);
  await assert.rejects(memory.studied("999999").next(), { code: "NOT_FOUND" });
});

test("a failed attempt is abandoned, with its cause", async ({ memory, requestReflection }) => {
  await requestReflection();
  await assert.rejects(
    memory.reflect(() => Promise.reject(new RangeError("No \0 tokens left"))),
    RangeError,
  );
  assert.equal(await lastError(memory), "RangeError: No \ufffd tokens left");
  await requestReflection();
  await assert.rejects(
    memory.reflect(() => ({ text: "A whole response" }) as never),
    TypeError,
  );
  assert.match((await lastError(memory)) ?? "", /must return a string/);
});

test("the lease is renewed while the callback runs", async ({ memory, relay, requestReflection }) => {
  timing.renewal = 20;
  await requestReflection();
  const reflection = await memory.reflect(async () => {
    for (let minutes = 0; minutes < 20; minutes += 10) {
      await server.tick(10);
      const expected = relay.sent("reflectionRenew").length + 1;
      await eventually(() => relay.answered.filter((query) => query.includes("reflectionRenew(")).length >= expected);
    }
    return '["Take your time."]';
  });
  assert.deepEqual([reflection?.status, reflection?.attempts], ["COMPLETED", 1]);
});

test("an extraction turns messages into notes", async ({ memory }) => {
  const [said] = await memory.scoped("ann").addMessages(chat("I moved to Porto"), "chat");
  assert.equal(await memory.extract(() => assert.fail("None is due")), null);
  await server.tick(1);
  assert.equal((await memory.extraction()).backlog.waiting, 1);
  const [saved] = (await memory.extract((claim) => noting("Lives in Porto", claim))) ?? [];
  assert.deepEqual([saved?.note.text, saved?.note.scope, saved?.similar], ["Lives in Porto", "ann", []]);
  assert.deepEqual(await memory.sources(saved?.note.id ?? ""), [said]);
});

test("a worker does reflections first, and outlasts failures and drops", async (given) => {
  const { memory, admin, relay, warnings, requestReflection } = given;
  await memory.addMessages(chat("I moved to Porto"), "chat");
  await server.tick(1);
  await requestReflection();
  const done: string[] = [];
  const stop = new AbortController();
  const working = memory.workForever(
    (claim) => {
      done.push("batch" in claim ? "extraction" : "reflection");
      if (done.length === 1) throw new Error("The model is down");
      if ("batch" in claim) return noting("Lives in Porto", claim);
      stop.abort();
      return '["Try again later."]';
    },
    { signal: stop.signal },
  );
  await eventually(async () => (await take(admin.notes())).length);
  assert.match(warnings.join(), /An attempt at reflection \d+ failed. Error: The model is down/);
  relay.cut();
  await requestReflection();
  await working;
  assert.deepEqual(done, ["reflection", "extraction", "reflection"]);
  assert.deepEqual(texts(await admin.lessons()), ["Try again later."]);
});

test("a worker claims again after an outage, and ends on closing", async (given) => {
  const { connect, admin, relay, warnings, requestReflection } = given;
  const memory = connect({ retries: 0 });
  await assert.rejects(
    memory.scoped("ann").workForever(() => "No"),
    { code: "FORBIDDEN" },
  );
  await requestReflection();
  relay.lose.push("reflectionClaim");
  const working = memory.reflectForever(() => '["Persist."]');
  await eventually(async () => (await admin.lessons()).length);
  memory.close();
  await working;
  assert.match(warnings.join(), /could not be claimed/);
});

import assert from "node:assert/strict";
import type { Client } from "../src/index.js";
import { chat, take, test, texts } from "./support.js";

const said = async (memory: Client) => texts(await take(memory.messages("chat")));

/** How each thought ended, the oldest first. */
async function thoughts(memory: Client) {
  return (await take(memory.experience()))
    .reverse()
    .map(({ status, succeeded, result }) => [status, succeeded, result]);
}

test("a turn briefs, stores what was said and settles", async ({ memory }) => {
  const ann = memory.scoped("ann");
  await ann.remember("Send the invoice", "PROMISE");
  for (const _ of [1, 2]) {
    const reply = await ann.turn("yes", "chat", ({ briefing }) => (briefing.text.includes("invoice") ? "OK" : "No"));
    assert.equal(reply, "OK");
  }
  await ann.turn("Thanks", "chat", (turn) => {
    turn.add([{ role: "system", content: turn.briefing.text }, ...chat("yes", "OK", "Thanks", "Welcome")]);
    turn.succeeded = true;
  });
  await ann.turn("Off the record", null, () => "Fine");
  assert.deepEqual(await said(ann), ["yes", "OK", "yes", "OK", "Thanks", "Welcome"]);
  assert.deepEqual((await thoughts(ann)).slice(1), [
    ["CONFIRMED", null, "OK"],
    ["CONFIRMED", true, "Welcome"],
    ["CONFIRMED", null, "Fine"],
  ]);
});

test("a chat that opens with a greeting and is added as it grows is stored once", async ({ memory }) => {
  await memory.remember("The invoice is in the post", "WORLDVIEW");
  await memory.turn("Any invoice?", "chat", (turn) => {
    assert.notEqual(turn.prompt, "Any invoice?");
    const greeting = { role: "assistant", content: "How can I help?" };
    turn.add([greeting, ...chat(turn.prompt)]);
    turn.add([greeting, ...chat(turn.prompt, "One")]);
  });
  assert.deepEqual(await said(memory), ["Any invoice?", "One"]);
});

test("a result that is not text is returned, with a warning that no reply was stored", async (given) => {
  assert.deepEqual(await given.memory.turn("Hi", "chat", () => ({ text: "Hello" })), { text: "Hello" });
  assert.deepEqual(await said(given.memory), ["Hi"]);
  assert.match(given.warnings.join(), /no reply to store/);
});

test("a failure stays on record, and a retry with the same key stores nothing twice", async ({ memory }) => {
  const turn = (work: () => string | Promise<string>) => memory.turn("Hi", "chat", work, { idempotencyKey: "job-1" });
  await assert.rejects(
    turn(() => Promise.reject(new RangeError("Too long"))),
    RangeError,
  );
  for (const _ of [1, 2]) await turn(() => "Hello");
  await assert.rejects(
    memory.turn("Stop", "chat", () => AbortSignal.abort().throwIfAborted()),
    { name: "AbortError" },
  );
  assert.deepEqual(await said(memory), ["Hi", "Hello", "Stop"]);
  assert.deepEqual(await thoughts(memory), [
    ["CONFIRMED", false, "RangeError: Too long"],
    ["CONFIRMED", null, "Hello"],
    ["DROPPED", null, null],
  ]);
});

test("an open turn ends once, and keeps a long text whole", async ({ memory, warnings }) => {
  const long = `${"word ".repeat(8_000)}Why?`;
  const turn = await memory.openTurn(long, "chat");
  assert.throws(() => Object.assign(turn, { replay: "Misspelt" }), TypeError);
  turn.add({ role: "assistant", content: "Because" });
  await Promise.all([turn.end(), turn.fail(new Error("Too late"))]);
  turn.add(chat("More"));
  await turn.end();
  assert.match(warnings.join(), /after their turn had ended/);
  assert.deepEqual([await said(memory), turn.thought.result], [[long, "Because"], "Because"]);
  assert.match(turn.thought.text, /^word .*….*Why\?$/);
});

test("bad input is refused before the model runs, and a failure to store hides no error", async (given) => {
  const { memory, admin, relay, warnings } = given;
  for (const name of ["", "two\nlines", undefined] as string[]) {
    await assert.rejects(
      memory.turn("Hi", name, () => assert.fail("It ran")),
      { field: "conversation" },
    );
  }
  await assert.rejects(memory.openTurn(chat("Hi") as never, "chat"), { field: "situation" });

  const unstorable = { role: "assistant", content: "Hello", name: "x".repeat(201) };
  await assert.rejects(
    memory.turn("Hi", "chat", (turn) => turn.add(unstorable)),
    { code: "INVALID" },
  );
  assert.deepEqual(await thoughts(admin), [["CONFIRMED", null, "Hello"]]);
  const failing = memory.turn("Hi", "chat", () => {
    relay.close();
    throw new RangeError("The model's own error");
  });
  await assert.rejects(failing, RangeError);
  assert.match(warnings.join(), /not stored in full/);
});

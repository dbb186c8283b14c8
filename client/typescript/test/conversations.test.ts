import assert from "node:assert/strict";
import type { Client } from "../src/index.js";
import { chat, numbered, take, test, texts } from "./support.js";

const stored = async (memory: Client) => texts(await take(memory.messages("chat")));

test("a transcript is stored once, and a repeated opening needs append", async ({ memory, admin, warnings }) => {
  await memory.addMessages(chat("yes", "OK"), "chat");
  assert.deepEqual(await memory.addMessages(chat("yes", "OK"), "chat"), []);
  assert.match(warnings.join(), /set `append`/);
  const [bye] = await memory.addMessages(chat("yes", "OK", "Bye"), "chat");
  await memory.addMessages(chat("yes", "OK"), "chat", { append: true });
  assert.deepEqual(await stored(memory), ["yes", "OK", "Bye", "yes", "OK"]);

  await admin.eraseMessage(bye?.id ?? "");
  assert.equal((await take(memory.conversations()))[0]?.messageCount, 4);
  assert.deepEqual(texts(await take(memory.messages("chat", { newestFirst: true }), 1)), ["OK"]);
  assert.equal(await admin.eraseConversation("chat"), 4);
});

test("the AI SDK's messages keep their text, tools and files", async ({ memory }) => {
  const call = { toolCallId: "1", toolName: "weather" };
  const images = [Buffer.from("PNG"), new URL("https://example.com/a.png")].map((image) => ({ type: "image", image }));
  const transcript = [
    { role: "user", content: [{ type: "text", text: "Where is this?" }, ...images], providerOptions: undefined },
    { role: "assistant", content: [{ type: "tool-call", ...call, input: { city: "Porto" } }] },
    { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "json", value: { celsius: 18 } } }] },
    { id: "ui-1", role: "assistant", parts: [{ type: "step-start" }, { type: "text", text: "Porto", state: "done" }] },
  ];
  await memory.addMessages(transcript, "chat");
  const messages = await take(memory.messages("chat"));
  assert.deepEqual(texts(messages), ["Where is this?", "", '{"celsius": 18}', "Porto"]);
  assert.match(JSON.stringify(messages[0]?.payload), /"image":"UE5H".*"image":"https:\/\/example.com\/a.png"/);
  const payloads = messages.map((message) => message.payload as object);
  assert.deepEqual(payloads.slice(1), transcript.slice(1));
  assert.deepEqual(await memory.addMessages(payloads, "chat"), []);
});

test("a reply that goes on after a tool's approval takes the place of its start", async ({ memory }) => {
  const question = { id: "u", role: "user", parts: [{ type: "text", text: "Pay it" }] };
  const call = { type: "tool-pay", toolCallId: "1", input: { euros: 5 } };
  const reply = (...parts: object[]) => ({ id: "a", role: "assistant", parts });
  await memory.addMessages([question, reply({ ...call, state: "approval-requested" })], "chat");
  const paid = reply({ ...call, state: "output-available", output: "Receipt 7" }, { type: "text", text: "Paid" });
  await memory.addMessages([question, paid], "chat");
  const live = (await take(memory.messages("chat"))).filter((message) => !message.withdrawn);
  assert.deepEqual(texts(live), ["Pay it", "Receipt 7", "Paid"]);
});

test("a result finds a call that an earlier request brought", async ({ memory, relay }) => {
  const call = { toolCallId: "1", toolName: "pay" };
  await memory.addMessages(
    [{ role: "assistant", content: [{ type: "tool-call", ...call, input: { euros: 5 } }] }],
    "chat",
  );
  const output = { type: "error-text", value: "No card" };
  await memory.addMessages([{ role: "tool", content: [{ type: "tool-result", ...call, output }] }], "chat");
  const expected = JSON.stringify({ tool: "pay", input: '{"euros": 5}', failed: true });
  assert.ok(JSON.stringify(relay.sent("transcriptSave").at(-1)).includes(expected));
});

test("a large transcript goes in batches", async ({ memory, relay }) => {
  const image = { type: "image", image: "A".repeat(3_000_000) };
  const long = "A line of a log 🙂\0\n".repeat(7_000);
  const transcript = chat([{ type: "text", text: "Look" }, image], long, ...numbered("Turn", 1_000));
  const [, start, end, ...turns] = texts(await memory.addMessages(transcript, "chat"));
  assert.deepEqual([`${start}${end}`, turns], [long.replaceAll("\0", "\ufffd"), numbered("Turn", 1_000)]);
  assert.equal(relay.sent("transcriptSave").length, 3);
  assert.deepEqual(texts(await memory.addMessages([...transcript, ...chat("One more")], "chat")), ["One more"]);
  assert.match(JSON.stringify(await take(memory.messages("chat"), 1)), /\[3,000,000 characters left out\]/);
});

test("a bad item is named by its place in the list", async ({ memory }) => {
  await memory.addMessages(chat("A", "B"), "chat");
  const cycle: Record<string, unknown> = { role: "user" };
  cycle.content = cycle;
  for (const bad of [
    "Hello",
    { content: "Hi" },
    { role: "constructor" },
    { role: "user", content: Promise.resolve("Hi") },
    { role: "user", createdAt: new Date("soon") },
    { role: "user", timestamp: 1e30 },
    { role: "user", name: "x".repeat(201) },
    cycle,
  ]) {
    const adding = memory.addMessages([...chat("A", "B", "C"), bad as object], "chat");
    await assert.rejects(adding, { code: "INVALID", message: /^At index 3: / });
  }
  await assert.rejects(memory.addMessages(chat("A")[0] as never, "chat"), { message: /must be an array/ });
  assert.deepEqual(await stored(memory), ["A", "B"]);
});

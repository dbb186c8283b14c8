/** A chat in the terminal that remembers its user, keeps its promises and learns. Each line of input is one turn. */

import { createInterface } from "node:readline";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, type ModelMessage, stepCountIs, tool } from "ai";
import { Client, type Turn } from "elysium-client";
import { z } from "zod";

const { MODEL_URL, MODEL_KEY, MODEL } = process.env;
if (!MODEL_URL || !MODEL) throw new Error("Set MODEL_URL to an OpenAI-compatible API, and MODEL to a model's name.");
const model = createOpenAICompatible({ name: "model", baseURL: MODEL_URL, apiKey: MODEL_KEY })(MODEL);

const memory = new Client();
// The tools use this client, so the model cannot reach another user's memory.
const user = memory.scoped(`user:${process.argv[2] ?? "me"}`);

const tools = {
  remember: tool({
    description: "Save a fact about the user, or something that you have promised.",
    inputSchema: z.object({ text: z.string(), kind: z.enum(["PERSON", "PROMISE"]) }),
    execute: async ({ text, kind }) => ({ id: (await user.remember(text, kind, { byModel: true })).note.id }),
  }),
  recall: tool({
    description: "Search your notes and earlier conversations.",
    inputSchema: z.object({ query: z.string() }),
    execute: async ({ query }) => {
      const { hits, messages } = await user.search(query);
      return [...hits, ...messages].map((hit) => hit.line);
    },
  }),
  keepPromise: tool({
    description: "Mark an open promise as kept, once you have done it.",
    inputSchema: z.object({ id: z.string() }),
    execute: async ({ id }) => (await user.update(id, { status: "KEPT" })).status,
  }),
};

// Reflections and extractions run in the background, with the same model, whenever they fall due.
const stop = new AbortController();
const working = memory.workForever(async ({ prompt }) => (await generateText({ model, prompt })).text, {
  signal: stop.signal,
});

const conversation = `chat-${new Date().toISOString()}`;
const history: ModelMessage[] = [];
for await (const line of createInterface(process.stdin)) {
  if (!line.trim()) continue;
  const answer = async (turn: Turn) => {
    // The system prompt and the history stay the same from turn to turn, so the provider can cache them.
    const system = `You are a personal assistant.\n\n${turn.briefing.standing}`;
    const messages: ModelMessage[] = [...history, { role: "user", content: turn.prompt }];
    const { text, response } = await generateText({ model, system, messages, tools, stopWhen: stepCountIs(5) });
    // In AI SDK 7, which needs Node 22, the messages of all steps are in `responseMessages` instead.
    history.push({ role: "user", content: line }, ...response.messages);
    turn.add(response.messages);
    console.log(text);
  };
  await user.turn(line, conversation, answer, { inContext: history.length });
}

stop.abort();
await working;

import assert from "node:assert/strict";
import { test } from "./support.js";

const ERROR = "error: current-context is not set";
const WRONG = { command: "kubectl rollout restart deploy/api" };
const RIGHT = { command: `${WRONG.command} --context prod-eu` };
const shell = ({ command }: { command: string }) => (command.includes("--context") ? "restarted" : ERROR);
const PATIENT = { timeoutMs: 60_000 };

test("a wrapped tool's failure comes with the fix of an earlier turn", async ({ memory, connect, admin }) => {
  const tool = memory.advised("shell", shell, PATIENT);
  await memory.turn("Restart the api", "chat", async (turn) => {
    for (const [toolCallId, input] of Object.entries({ a: WRONG, b: RIGHT })) {
      const call = { toolCallId, toolName: "shell" };
      const output = { type: "text", value: await tool(input) };
      turn.add([
        { role: "assistant", content: [{ type: "tool-call", ...call, input }] },
        { role: "tool", content: [{ type: "tool-result", ...call, output }] },
      ]);
    }
    return "Restarted api.";
  });
  assert.match(await tool(WRONG), /^error: .*What worked: ".*--context prod-eu"/s);
  assert.equal(await tool(RIGHT), "restarted");
  const reports = memory.advised("shell", (_: object) => ({ exitCode: 1, stderr: ERROR }), PATIENT);
  assert.match(JSON.stringify(await reports(WRONG)), /^{"exitCode":1,.*"advice":.*prod-eu/);
  const throws = memory.advised("shell", (_: object) => Promise.reject(new RangeError(ERROR)), PATIENT);
  await assert.rejects(throws(WRONG), { name: "RangeError", message: /prod-eu/ });
  assert.equal(await connect({ key: "wrong" }).advised("shell", shell)(WRONG), ERROR);

  const [pitfall] = await memory.pitfalls();
  assert.equal(pitfall?.fix, RIGHT.command);
  await admin.erasePitfall(String(pitfall?.id));
  assert.equal(await tool(WRONG), ERROR);
});

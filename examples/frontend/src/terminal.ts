import WebSocket from "ws";

import { lessons } from "./lessons";

const source = {
  url: process.env.ELYSIUM_URL ?? "http://127.0.0.1:8000",
  key: process.env.ELYSIUM_KEY ?? "",
  after: process.argv[2] ?? "0",
  webSocketImpl: WebSocket,
};

try {
  for await (const lesson of lessons(source, console.error)) console.log(JSON.stringify(lesson));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}

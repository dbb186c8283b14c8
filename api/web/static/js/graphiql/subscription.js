// A subscription over server-sent events, which starts again whenever its connection is lost.

import { ApiError } from "../core/api.js";

const MAX_RETRY_MS = 4000;
// The server sends a ping every 15 seconds, and a lost network would not end the stream.
const SILENCE_MS = 40_000;

/**
 * Calls `onResult` until the server ends the subscription or `signal` is aborted. `open` takes a signal and sends the
 * request, and `onConnection` hears whether the server is answering.
 */
export async function follow(open, { signal, onResult, onConnection }) {
  for (let failures = 0; !signal.aborted; failures++) {
    const silence = new AbortController();
    let timer;
    const heard = () => {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_MS);
    };
    try {
      heard();
      const response = await open(AbortSignal.any([signal, silence.signal]));
      for await (const { type, result } of eventsOf(response)) {
        heard();
        if (type === "complete") return;
        if (result?.errors && new ApiError(result.errors[0]).transient) break;
        onConnection(true);
        if (type !== "open") failures = 0;
        if (result) onResult(result);
      }
    } catch {
      // The connection was refused, lost or aborted.
    } finally {
      clearTimeout(timer);
      silence.abort();
    }
    if (signal.aborted) return;
    onConnection(false);
    await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, MAX_RETRY_MS)));
  }
}

async function* eventsOf(response) {
  if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
    // This is the server's refusal of the request, or else a proxy's error page, which is not JSON.
    yield { type: "next", result: await response.json() };
    if (response.status < 500) yield { type: "complete" };
    return;
  }
  yield { type: "open" };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const events = (unread + chunk.value).split("\n\n");
    unread = events.pop();
    for (const event of events) {
      const [, type, data] = event.match(/^event: (\w+)\ndata: (.*)/s) ?? [];
      yield { type, result: data && JSON.parse(data) };
    }
  }
}

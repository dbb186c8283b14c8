import { createClient } from "graphql-ws";

export interface Lesson {
  id: string;
  cursor: string;
  text: string;
  importance: number;
  agent: { name: string };
}

export interface Source {
  /** The server's address, such as http://127.0.0.1:8000. */
  url: string;
  /** A reader key is enough, and is the only kind to put in a browser. */
  key: string;
  /** The `cursor` of the last lesson already seen; "0" for all. */
  after: string;
  /** Node 20 has no WebSocket of its own. */
  webSocketImpl?: unknown;
}

const LESSON_ADDED = `subscription($after: ID) {
  lessonAdded(after: $after) { id cursor text importance agent { name } }
}`;
const BAD_KEY = 4403;
// LIMIT_EXCEEDED is how the server drops a subscriber that fell behind.
const TRANSIENT_CODES = ["UNAVAILABLE", "LIMIT_EXCEEDED", "RATE_LIMITED", "INTERNAL"];

/** Each lesson once and in order, across lost connections. It throws only errors that a retry cannot fix. */
export async function* lessons(source: Source, onState: (state: string) => void): AsyncGenerator<Lesson> {
  const client = createClient({
    url: source.url.replace(/^http/, "ws").replace(/\/*$/, "/graphql"),
    connectionParams: { Authorization: `Bearer ${source.key}` },
    webSocketImpl: source.webSocketImpl,
    // The loop below reconnects, so that each new subscription carries the latest `after`.
    retryAttempts: 0,
    on: { connected: () => onState("Live") },
  });
  let after = source.after;
  try {
    for (;;) {
      try {
        for await (const result of client.iterate<{ lessonAdded: Lesson }>({ query: LESSON_ADDED, variables: { after } })) {
          if (!result.data) throw result.errors;
          after = result.data.lessonAdded.cursor;
          yield result.data.lessonAdded;
        }
      } catch (failure) {
        if ((failure as CloseEvent).code === BAD_KEY) throw new Error("The key is unknown or revoked.");
        const error = Array.isArray(failure) ? failure[0] : undefined;
        if (error && !TRANSIENT_CODES.includes(error.extensions?.code)) throw new Error(error.message);
      }
      onState("Reconnecting");
      await new Promise((resume) => setTimeout(resume, 500 + Math.random() * 1500));
    }
  } finally {
    await client.dispose();
  }
}

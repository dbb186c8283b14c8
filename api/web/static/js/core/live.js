// The `changed` subscription, over graphql-transport-ws. It opens with an event for each area, so reconnecting is all
// it takes to catch up.

import { redraw } from "./dom.js";
import { CHANGED, VIEWER } from "./operations.js";
import { changed } from "./readings.js";
import { ask, session } from "./session.js";

const GATHER_MS = 60;
const REST_MS = 700;
const PING_MS = 10_000;
const LONGEST_RETRY_MS = 4000;
const BAD_KEY = 4403;

/** `state` is "connecting", "live" or "offline". */
export const live = { state: "connecting" };

let scope = null;
let socket = null;
let failures = 0;
let timer;

/** Hear of one agent's changes, or with null of all that the key reaches. */
export function listen(agent) {
  scope = { agent };
  connect();
}

export function stopListening() {
  hangUp();
  scope = null;
  live.state = "connecting";
}

function connect() {
  hangUp();
  if (!scope) return;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/graphql`, "graphql-transport-ws");
  socket.onopen = () => send({ type: "connection_init", payload: { Authorization: `Bearer ${session.key}` } });
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = (event) => lose(event.code === BAD_KEY);
  timer = setTimeout(lose, PING_MS);
}

function receive({ type, payload }) {
  // A network that goes away closes nothing, so silence is probed.
  clearTimeout(timer);
  timer = setTimeout(() => {
    send({ type: "ping" });
    timer = setTimeout(lose, PING_MS);
  }, PING_MS);

  const error = type === "error" ? payload[0] : payload?.errors?.[0];
  if (error?.extensions?.field === "agent" && scope.agent) {
    // The agent is gone, or not there yet. Hear of all, in case it is created.
    listen(null);
  } else if (error || type === "complete") {
    lose(error?.extensions?.code === "UNAUTHENTICATED");
  } else if (type === "connection_ack") {
    send({ id: "changed", type: "subscribe", payload: { query: CHANGED, variables: scope } });
  } else if (type === "ping") {
    send({ type: "pong" });
  } else if (type === "next") {
    failures = 0;
    show("live");
    gather(payload.data.changed.area);
  }
}

function lose(keyInDoubt = false) {
  hangUp();
  if (!scope) return;
  show("offline");
  // If the key is revoked, this request ends the session with the server's reason.
  if (keyInDoubt) ask(VIEWER).catch(() => {});
  timer = setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_RETRY_MS) * (0.75 + Math.random() / 2));
}

function hangUp() {
  clearTimeout(timer);
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
}

const send = (message) => socket.send(JSON.stringify(message));

function show(state) {
  if (live.state !== state) redraw();
  live.state = state;
}

const areas = new Set();
let gathering = null;

/** One change shows at once; a flood of them causes one read for each rest. A hidden tab reads when it is shown. */
function gather(area) {
  areas.add(area);
  gathering ??= setTimeout(release, GATHER_MS);
}

function release() {
  clearTimeout(gathering);
  gathering = null;
  if (document.hidden || !areas.size) return;
  // An agent that comes or goes takes something of every area with it.
  changed(areas.has("AGENTS") ? null : [...areas]);
  areas.clear();
  gathering = setTimeout(release, REST_MS);
}

document.addEventListener("visibilitychange", release);
addEventListener("online", connect);
addEventListener("offline", () => lose());

// The `changed` subscription, over graphql-transport-ws. It starts with an event for each area, so the page catches up
// by reconnecting.

import { redraw } from "./dom.js";
import { CHANGED, VIEWER } from "./operations.js";
import { changed } from "./queries.js";
import { sessionRequest, session } from "./session.js";

const DEBOUNCE_MS = 60;
const THROTTLE_MS = 700;
const PING_MS = 10_000;
const MAX_RETRY_MS = 4000;
const BAD_KEY = 4403;

/** `state` is "connecting", "live" or "offline". */
export const live = { state: "connecting" };

let scope = null;
let socket = null;
let failures = 0;
let timer;

/** Subscribes to one agent's changes, or with null to those of every agent that the key can access. */
export function listen(agent) {
  scope = { agent };
  connect();
}

export function stopListening() {
  disconnect();
  scope = null;
  live.state = "connecting";
}

function connect() {
  disconnect();
  if (!scope) return;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/graphql`, "graphql-transport-ws");
  socket.onopen = () => send({ type: "connection_init", payload: { Authorization: `Bearer ${session.key}` } });
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = (event) => reconnectLater(event.code === BAD_KEY);
  timer = setTimeout(reconnectLater, PING_MS);
}

function receive({ type, payload }) {
  // A lost network does not close the socket, so a quiet connection is checked with a ping.
  clearTimeout(timer);
  timer = setTimeout(() => {
    send({ type: "ping" });
    timer = setTimeout(reconnectLater, PING_MS);
  }, PING_MS);

  const error = type === "error" ? payload[0] : payload?.errors?.[0];
  if (error?.extensions?.field === "agent" && scope.agent) {
    // The agent does not exist. Subscribe to all agents, in case it is created.
    listen(null);
  } else if (error || type === "complete") {
    reconnectLater(error?.extensions?.code === "UNAUTHENTICATED");
  } else if (type === "connection_ack") {
    send({ id: "changed", type: "subscribe", payload: { query: CHANGED, variables: scope } });
  } else if (type === "ping") {
    send({ type: "pong" });
  } else if (type === "next") {
    failures = 0;
    show("live");
    queueRefresh(payload.data.changed.area);
  }
}

function reconnectLater(checkKey = false) {
  disconnect();
  if (!scope) return;
  show("offline");
  // If the key is revoked, this request ends the session with the server's reason.
  if (checkKey) sessionRequest(VIEWER).catch(() => {});
  timer = setTimeout(connect, Math.min(250 * 2 ** failures++, MAX_RETRY_MS) * (0.75 + Math.random() / 2));
}

function disconnect() {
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
let refreshTimer = null;

/** A single change shows at once, and a burst is throttled. A hidden tab refreshes when it is shown. */
function queueRefresh(area) {
  areas.add(area);
  refreshTimer ??= setTimeout(flushRefresh, DEBOUNCE_MS);
}

function flushRefresh() {
  clearTimeout(refreshTimer);
  refreshTimer = null;
  if (document.hidden || !areas.size) return;
  // Creating or erasing an agent affects every area.
  changed(areas.has("AGENTS") ? null : [...areas]);
  areas.clear();
  refreshTimer = setTimeout(flushRefresh, THROTTLE_MS);
}

document.addEventListener("visibilitychange", flushRefresh);
addEventListener("online", connect);
addEventListener("offline", () => reconnectLater());

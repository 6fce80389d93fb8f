// Keeps one socket alive. Its states are connecting, ready, lost, signed-out and too-many-tabs.

import { call } from "./api.js";
import { config } from "./config.js";
import { emit } from "./events.js";

const QUIET_MS = 5_000; // silence before a ping
const IDLE_MS = 60_000; // between pings while nothing happens, since every open tab's pings cost the server
const PONG_MS = 5_000;
const HANDSHAKE_MS = 10_000;
const SLOWEST_CHARACTERS_PER_MS = 10; // a pong queues behind a long question on a slow line
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 10_000];
const [TRY_LATER, TOO_MANY_TABS] = [4503, 4429];

export let state = "connecting";

let socket = null;
let timer; // the one thing awaited: a retry, the handshake, a quiet spell or a pong
let isPinging = false;
let isIdle = false;
let uploadedBy = 0;
let failures = 0;

function become(next) {
  if (state !== next) emit("connection", (state = next));
}

function after(delay, action) {
  clearTimeout(timer);
  timer = setTimeout(action, delay);
}

export function send(frame) {
  if (state !== "ready" || socket.readyState !== WebSocket.OPEN) return false;
  const text = JSON.stringify(frame);
  uploadedBy = Math.max(uploadedBy, performance.now() + text.length / SLOWEST_CHARACTERS_PER_MS);
  socket.send(text);
  if (isIdle && !isPinging) after(QUIET_MS, ping);
  isIdle = false;
  return true;
}

function ping() {
  if (isPinging) return;
  isPinging = true;
  send({ type: "ping" });
  after(PONG_MS + Math.max(0, uploadedBy - performance.now()), drop);
}

function receive({ data }) {
  const frame = JSON.parse(data);
  if (frame.type === "ready" || state === "ready") {
    isPinging = false;
    isIdle = frame.type === "pong";
    after(isIdle ? IDLE_MS : QUIET_MS, ping);
  }
  if (frame.type !== "ready") return emit("frame", frame);
  failures = 0;
  become("ready");
}

async function drop({ code } = {}) {
  socket.onmessage = socket.onclose = null; // a dead socket may take minutes to close
  socket.close();
  socket = null;
  // The jitter keeps a whole floor from returning in the same instant.
  after(Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures++) * (0.5 + Math.random() / 2), connect);
  if (code === TOO_MANY_TABS) return become("too-many-tabs");
  if (state !== "signed-out") become("lost");
  if (code === TRY_LATER) return;
  // A refused handshake looks just like a dead network. The API can tell them apart.
  const { status } = await call("/conversations");
  if (state !== "ready" && status) become(status === 401 ? "signed-out" : "lost");
}

export async function connect() {
  if (state === "signed-out") {
    // The socket would admit whoever has signed in since, and ask in their name. The API admits only this page's member.
    const { ok } = await call("/conversations");
    if (socket) return;
    if (!ok) return after(LAST_RETRY_MS, connect);
  }
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/${config.tenant}/`);
  socket.onmessage = receive;
  socket.onclose = drop;
  after(HANDSHAKE_MS, drop);
}

/** Check now, rather than when the timer says. */
export function nudge() {
  if (!socket) connect();
  else if (state === "ready") ping();
}

addEventListener("focus", nudge);
addEventListener("online", nudge);
addEventListener("offline", nudge);
document.addEventListener("visibilitychange", () => document.hidden || nudge());

// Keeps one socket alive. Its states are connecting, ready, lost, signed-out and too-many-tabs.

import { call } from "./api.js";
import { config } from "./config.js";
import { emit } from "./events.js";

const QUIET_MS = 5_000; // silence before a ping
const IDLE_MS = 120_000; // between pings while nobody is at the tab, since every open tab's pings cost the server
const AT_WORK_MS = 15_000; // and while someone is, so that a dead socket is found before they send
const PONG_MS = 5_000;
const HANDSHAKE_MS = 10_000;
const SLOWEST_CHARACTERS_PER_MS = 10; // a pong queues behind a long question on a slow line
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 10_000];
const BUSY_RETRY_MS = [5_000, 45_000]; // thousands of tabs are returning, and each refusal costs the server too
const [TRY_LATER, TOO_MANY_TABS, BUSY] = [4503, 4429, 4529];

export let state = "connecting";

let socket = null;
let timer; // the one thing awaited: a retry, the handshake, a quiet spell or a pong
let isPinging = false;
let isIdle = false;
let heardAt = 0;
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
    heardAt = performance.now();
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
  const longest = Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures++);
  const [from, to] = code === BUSY ? BUSY_RETRY_MS : [longest / 2, longest];
  after(from + Math.random() * (to - from), connect); // so that a whole floor does not return in the same instant
  if (code === TOO_MANY_TABS) return become("too-many-tabs");
  if (state !== "signed-out") become("lost");
  if (!code || code === TRY_LATER || code === BUSY) return; // with no code, we gave up waiting
  // A refused handshake looks just like a dead network. The API can tell them apart.
  const { status } = await call("/conversations");
  if (state !== "ready" && status) become(status === 401 ? "signed-out" : "lost");
}

export function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/${config.tenant}/?member=${config.member}`);
  socket.onmessage = receive;
  socket.onclose = drop;
  after(HANDSHAKE_MS, drop);
}

/** Check now, rather than when the timer says. */
export function nudge() {
  if (!socket) connect();
  else if (state === "ready") ping();
}

for (const kind of ["keydown", "pointerdown"]) {
  addEventListener(kind, () => state === "ready" && performance.now() - heardAt > AT_WORK_MS && ping(), true);
}
addEventListener("focus", nudge);
addEventListener("online", nudge);
addEventListener("offline", nudge);
document.addEventListener("visibilitychange", () => document.hidden || nudge());

// Applies the socket's frames, and repairs what a gap, a silence or a lost socket left out.

import { refreshActions } from "./actions.js";
import { catchUp, ensureFresh, erase, isErased, lists, remember } from "./conversations.js";
import { emit, on } from "./events.js";
import { acknowledge, isStored, unsent } from "./outbox.js";
import { openKey } from "./router.js";
import * as socket from "./socket.js";
import { accept, allTurns, amend, append, forget, hasEnded, turnById, unfinished } from "./turns.js";

const SILENCE_MS = 5_000;
const TICK_MS = 1_000;

const justSynced = new Set(); // every delta after a gap would otherwise ask again
let isBehind = false;

function sync(id) {
  if (!justSynced.has(id) && socket.send({ type: "sync", turn: id })) justSynced.add(id);
}

export function stop(id) {
  amend(id, { stopping: true });
  socket.send({ type: "stop", turn: id });
}

function takeTurn(turn) {
  const isAwaited = unsent().some(({ client_id }) => client_id === turn.client_id);
  // An old turn is sent again when it is rated or reviewed.
  const isNews = isAwaited || !hasEnded(turn) || (turn.status === "failed" && !turn.rating && !turn.review);
  if (!isErased(String(turn.conversation))) accept(turn, { live: true, isNews });
  acknowledge(turn); // even a state too old to show proves that the question is stored
}

on("frame", (frame) => {
  if (frame.type === "turn") takeTurn(frame.turn);
  else if (frame.type === "deleted") erase(String(frame.conversation));
  else if (frame.type === "conversation") {
    remember(frame.conversation);
    emit("list");
  } else if (frame.type === "delta" && !append(frame)) sync(frame.turn);
  else if (frame.type === "waiting" && turnById(frame.turn)?.status === "queued") {
    amend(frame.turn, { waiting: frame.waiting });
  } else if (frame.type === "error" && frame.code === "not_found") forget(frame.turn);
});

on("connection", (state) => {
  if (state !== "ready") return;
  justSynced.clear();
  const mayHaveChanged = (turn) => unfinished.has(turn.id) || turn.error?.code === "interrupted" || turn.review === "open";
  for (const turn of allTurns().filter(mayHaveChanged)) sync(turn.id);
  lists.news.refresh(); // which shows in the tab's title
  isBehind = true;
  catchUpIfSeen();
});

/** After a restart every tab returns at once, and most of them are in the background. */
function catchUpIfSeen() {
  if (!isBehind || document.hidden) return;
  isBehind = false;
  catchUp();
  if (isStored(openKey)) ensureFresh(openKey);
  refreshActions();
}
document.addEventListener("visibilitychange", catchUpIfSeen);

setInterval(() => {
  justSynced.clear();
  for (const turn of unfinished.values()) {
    if (turn.stopping) socket.send({ type: "stop", turn: turn.id }); // until it has ended, whatever became of the first
    if (performance.now() - turn.heardAt < SILENCE_MS) continue;
    turn.heardAt = performance.now();
    sync(turn.id);
  }
}, TICK_MS);

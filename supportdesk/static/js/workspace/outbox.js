// Questions that the server has not yet acknowledged. They go one at a time, so that a resend cannot overtake.
//
// A conversation's key is its id, or NEW for the blank page, or provisional from its first question until its id is known.

import { addToDraft, draftKeys, moveDraft } from "./drafts.js";
import { emit, on } from "./events.js";
import * as saved from "./saved.js";
import * as socket from "./socket.js";
import { complain } from "./toast.js";
import { refusalText } from "./wording.js";

export const NEW = "new";
const KIND = "unsent:";
const STARTED = "started"; // [provisional key, id] pairs, for a tab that missed the acknowledgement
const STARTED_KEPT = 100;
const PASSING_REFUSALS = ["unavailable", "too_fast"];
const RETRY_MS = 1_000;
const ACKNOWLEDGEMENT_MS = 15_000;

export const isProvisional = (key) => key.startsWith(`${NEW}-`);
export const isStored = (key) => /^\d+$/.test(key);

let questions = [];
let inFlight = null;
let timer;

export const unsent = () => questions;
export const unsentIn = (key) => questions.filter((question) => currentKey(question.key) === key);

/** What a conversation is called by now. */
export function currentKey(key) {
  if (!isProvisional(key)) return key;
  return new Map(saved.read(STARTED)).get(key) ?? (questions.some((question) => question.key === key) ? key : NEW);
}

/** Returns the key of the conversation that the question went to. `action` is {name, text}, and an `id` to run it. */
export function ask(key, text, { replaces = null, action = null, isRetry = false } = {}) {
  // Not randomUUID, which a desk on plain HTTP lacks.
  const client_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const at = Math.max(Date.now(), (questions.at(-1)?.at ?? 0) + 1);
  const question = { client_id, key: key === NEW ? `${NEW}-${client_id}` : key, text, replaces, action, isRetry, at };
  saved.write(KIND + client_id, question);
  refresh();
  return question.key;
}

function sendAgainIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    inFlight = null;
    sendNext();
  }, delay);
}

function sendNext() {
  const [first] = questions;
  if (!first || first.client_id === inFlight) return;
  const { client_id, text, replaces, action } = first;
  const key = currentKey(first.key);
  const conversation = isStored(key) ? Number(key) : null;
  if (!socket.send({ type: "send", conversation, client_id, text, replaces, action: action?.id })) return;
  inFlight = client_id;
  sendAgainIn(ACKNOWLEDGEMENT_MS);
}

/** Storage is the truth, so that no tab sends what another has already taken back. */
export function refresh() {
  const stored = saved.namesUnder(KIND).map((id) => saved.read(KIND + id));
  questions = stored.filter(Boolean).sort((one, other) => one.at - other.at);
  for (const key of draftKeys()) if (currentKey(key) !== key) moveDraft(key, currentKey(key));
  emit("outbox");
  sendNext();
}

export function acknowledge(turn) {
  const question = questions.find(({ client_id }) => client_id === turn.client_id);
  if (!question) return;
  if (isProvisional(currentKey(question.key))) {
    const started = [...(saved.read(STARTED) ?? []), [question.key, String(turn.conversation)]];
    saved.write(STARTED, started.slice(-STARTED_KEPT));
  }
  saved.remove(KIND + question.client_id);
  refresh();
}

export function withdraw(key) {
  for (const { client_id } of unsentIn(key)) saved.remove(KIND + client_id);
  refresh();
}

function takeBack({ client_id, code, message }) {
  const question = saved.read(KIND + client_id);
  if (!question) return;
  if (PASSING_REFUSALS.includes(code)) return sendAgainIn(RETRY_MS * (0.5 + Math.random()));
  saved.remove(KIND + client_id);
  const problem = refusalText({ code, message });
  if (question.isRetry || !question.text) complain(problem); // nothing typed is at stake
  else addToDraft(code === "not_found" ? NEW : currentKey(question.key), question.text, problem);
  refresh();
}

on("turn", acknowledge);
on("frame", (frame) => frame.type === "error" && frame.client_id && takeBack(frame));
on("connection", () => {
  inFlight = null;
  refresh();
});
// The tab that asked does the sending. This one takes over only if that one has not managed to.
saved.onChangeInOtherTab(KIND, (id) => {
  if (!questions.length && saved.read(KIND + id)) {
    inFlight = id;
    sendAgainIn(RETRY_MS);
  }
  refresh();
});

// Every turn that this tab has heard of. States arrive by socket and API in any order; a turn only moves forward.

import { emit } from "./events.js";

const STAGES = { queued: 0, running: 1, stopped: 2, failed: 2, completed: 3 };

const turns = new Map();
const byConversation = new Map();
export const unfinished = new Map();

export const hasEnded = (turn) => STAGES[turn.status] >= STAGES.stopped;
/** What the member wrote, without an action's prompt. */
export const typedIn = (turn) => turn.action?.text ?? turn.text;
export const turnById = (id) => turns.get(id);
export const allTurns = () => [...turns.values()];
export const turnsIn = (key) => [...(byConversation.get(key) ?? [])].sort((a, b) => a - b).map(turnById);
export const unfinishedIn = (key) => [...unfinished.values()].filter((turn) => turn.key === key);

function put(turn) {
  const earlier = turns.get(turn.id);
  turns.set(turn.id, turn);
  byConversation.set(turn.key, (byConversation.get(turn.key) ?? new Set()).add(turn.id));
  if (hasEnded(turn)) unfinished.delete(turn.id);
  else unfinished.set(turn.id, turn);
  emit("turn", turn, earlier);
}

export function amend(id, changes) {
  if (turns.has(id)) put({ ...turns.get(id), ...changes });
}

/**
 * An equal state may bring sources, a rating or a review. It is the later word if it came by socket (`live`), or was
 * asked for (`since`) after the last one came. `isNews` is false for a turn that ended before this tab heard of it.
 */
export function accept(state, { live = false, isNews = false, since = 0 } = {}) {
  const known = turns.get(state.id);
  const lead = known ? STAGES[state.status] - STAGES[known.status] || state.seq - known.seq : 1;
  const replaced = state.replaced || Boolean(known?.replaced);
  if (lead > 0 || (lead === 0 && (live || (hasEnded(known) && since > known.heardAt)))) {
    const key = String(state.conversation);
    put({ ...known, ...state, replaced, live: live || known?.live, isNews, key, heardAt: performance.now() });
  } else if (replaced !== known.replaced) amend(state.id, { replaced });
  if (turns.get(state.replaces)?.replaced === false) amend(state.replaces, { replaced: true });
}

/** Returns false if some text is missing before this. */
export function append({ turn: id, seq, text }) {
  const turn = turns.get(id);
  if (turn && (hasEnded(turn) || seq <= turn.seq)) return true;
  if (turn?.status !== "running" || seq !== turn.seq + 1) return false;
  Object.assign(turn, { seq, reply: turn.reply + text, waiting: null, heardAt: performance.now() });
  emit("text", turn);
  return true;
}

export function forget(id) {
  const turn = turns.get(id);
  if (!turn) return;
  for (const index of [turns, unfinished, byConversation.get(turn.key)]) index.delete(id);
  emit("thread", turn.key);
}

// The member's conversations, and how much of the lists and of each thread has been loaded.

import { call } from "./api.js";
import { draftKeys } from "./drafts.js";
import { emit, on } from "./events.js";
import { isStored } from "./outbox.js";
import { Pages } from "./pages.js";
import { accept, allTurns, forget, turnsIn, typedIn } from "./turns.js";

const TITLE_CHARACTERS = 80;

/** key → the API's conversation, with `key`, `askedAt`, `heardAt`, and `isDoubted` if a list has since left it out */
export const conversations = new Map();
const threads = new Map();
const erased = new Set();

export const isErased = (key) => erased.has(key);

/** Stands in until the server's own title arrives. */
export const titleFor = (question) =>
  typedIn(question).trimStart().slice(0, TITLE_CHARACTERS).replace(/\s+/g, " ") || (question.action?.name ?? "");

export const nameOf = ({ title, ticket }) =>
  title || (ticket ? interpolate(gettext("Ticket %s"), [ticket]) : gettext("New conversation"));

/** An answer that was asked for (`since`) before the last news of a conversation does not undo that news. */
export function remember({ turns, before, snippet, ...state }, since = performance.now()) {
  const key = String(state.id);
  const known = conversations.get(key);
  const askedAt = Date.parse(state.asked_at);
  if (erased.has(key)) return askedAt;
  const latest = known?.heardAt > since ? known : { ...state, heardAt: since };
  conversations.set(key, { ...latest, key, askedAt: Math.max(askedAt, known?.askedAt ?? 0), isDoubted: false });
  if ((latest.news ?? null) !== (known?.news ?? null)) emit("news", key, latest.news);
  return askedAt;
}

export function erase(key) {
  if (erased.has(key)) return;
  erased.add(key);
  conversations.delete(key);
  threadPages(key).close();
  for (const turn of turnsIn(key)) forget(turn.id);
  emit("erased", key);
  emit("thread", key);
  emit("list");
}

function listOf(archived) {
  const take = ({ results }, since, isFirst) => {
    const places = results.map((each) => remember(each, since));
    if (!isFirst) return places;
    // Whatever this page lacks is older, or was archived or deleted while no frame could say so.
    pages.newest = -Infinity;
    for (const each of conversations.values()) each.isDoubted ||= Boolean(each.archived) === archived && each.heardAt < since;
    for (const key of draftKeys().filter(isStored)) if (conversations.get(key)?.isDoubted ?? true) ensureFresh(key);
    return places;
  };
  const pages = new Pages("/conversations", take, () => emit("list"), { archived });
  return pages;
}

function takeNews({ results }, since) {
  const places = results.map((each) => remember(each, since));
  // Whatever this page lacks may have been seen, or deleted, while no frame could say so.
  for (const { key, news, heardAt } of conversations.values()) if (news && heardAt < since) threadPages(key).refresh();
  return places;
}

export const lists = {
  open: listOf(false),
  archived: listOf(true),
  news: new Pages("/conversations", takeNews, () => emit("list"), { news: true }), // however old, and archived or not
};

const beingSeen = new Set();

/** Tells the desk, and so every other tab and computer, that the member has seen a conversation's news. */
export async function markSeen(key) {
  if (!conversations.get(key)?.news || beingSeen.has(key)) return;
  beingSeen.add(key);
  const { ok, body } = await call(`/conversations/${key}`, { method: "PATCH", body: { seen: true } });
  beingSeen.delete(key);
  if (ok) remember(body);
}

export function threadPages(key) {
  if (!threads.has(key)) {
    const take = (page, since) => {
      remember(page, since);
      for (const turn of page.turns) accept(turn, { since });
      return page.turns.map((turn) => turn.id);
    };
    const tell = () => {
      if (threads.get(key).state === "missing") return erase(key);
      emit("thread", key);
      emit("list");
    };
    threads.set(key, new Pages(`/conversations/${key}`, take, tell));
  }
  return threads.get(key);
}

export function ensureFresh(key) {
  if (!threadPages(key).isFresh) threadPages(key).refresh();
}

/** After time without a socket, anything may have changed. Each thread is read again when it is next wanted. */
export function catchUp() {
  for (const [key, pages] of threads) pages.isFresh = erased.has(key);
  lists.open.refresh();
  if (lists.archived.state !== "unloaded") lists.archived.refresh();
}

on("locked", () => {
  for (const pages of [...Object.values(lists), ...threads.values()]) if (pages.state !== "missing") pages.reset();
  conversations.clear();
  for (const turn of allTurns()) forget(turn.id);
  emit("list");
});
on("turn", (turn, earlier) => {
  const [is, was] = [turn, earlier].map((each) => each?.review === "resolved");
  if (turn.live && is !== was) lists.news.refresh();
});
on("turn", (turn, earlier) => {
  if (earlier || !turn.live) return;
  const known = conversations.get(turn.key);
  if (turn.isNews) remember({ ...known, id: turn.conversation, title: known?.title || titleFor(turn), archived: false, asked_at: turn.created_at });
  if (!known?.title || turn.replaces) threadPages(turn.key).refresh(); // for its title, which an edit can change
  emit("list");
});

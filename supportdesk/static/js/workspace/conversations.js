// The member's conversations, and how much of the list and of each thread has been loaded.

import { paged } from "./api.js";
import { emit, on } from "./events.js";
import { accept } from "./turns.js";

const TITLE_CHARACTERS = 80;
const RETRY_MS = 3_000;

/** An unbroken run of pages, from the newest item back to `oldest`. Items are ordered by a number. */
class Pages {
  oldest = -Infinity;
  newest = -Infinity;
  before = null;
  state = "unloaded"; // or loaded, failed, missing
  isFresh = false;
  #isLoadingOlder = false;
  #request = 0;
  #firstPage = [[], null];

  constructor(path, take, tell) {
    Object.assign(this, { path, take, tell });
  }

  async refresh() {
    const request = ++this.#request;
    this.isFresh = true;
    const { status, body } = await paged(this.path);
    if (request !== this.#request) return;
    if (status === 200) {
      const places = this.take(body);
      // Unless this page reaches what we had, there may be a hole between them: start the run again.
      if (!body.before || Math.min(...places) > this.newest) this.#reach(places, body.before);
      this.#firstPage = [places, body.before];
      this.newest = Math.max(...places);
      this.state = "loaded";
    } else if (status === 404 || status === 400) this.state = "missing";
    else {
      this.isFresh = false;
      if (this.state !== "loaded") this.state = "failed";
      if (status !== 401) setTimeout(() => this.isFresh || this.refresh(), RETRY_MS * (1 + Math.random()));
    }
    this.tell();
  }

  async loadOlder() {
    const { before } = this;
    if (!before || this.#isLoadingOlder) return;
    this.#isLoadingOlder = true;
    const { status, body } = await paged(this.path, before);
    this.#isLoadingOlder = false;
    if (status !== 200 || before !== this.before) return;
    this.#reach(this.take(body), body.before);
    this.tell();
  }

  /** Back to one page, so that opening a thread costs the same however far it was once read. */
  rewind() {
    this.#reach(...this.#firstPage);
  }

  #reach(places, before) {
    this.before = before;
    this.oldest = before ? Math.min(...places) : -Infinity;
  }
}

export const conversations = new Map(); // key → {key, title, askedAt}
const threads = new Map();

/** Stands in until the server's own title arrives. */
export const titleFor = (text) => text.trimStart().slice(0, TITLE_CHARACTERS).replace(/\s+/g, " ");

function remember({ id, title, asked_at }) {
  const key = String(id);
  const askedAt = Date.parse(asked_at);
  conversations.set(key, { key, title, askedAt: Math.max(askedAt, conversations.get(key)?.askedAt ?? 0) });
  return askedAt;
}

export const listPages = new Pages("/conversations", (page) => page.results.map(remember), () => emit("list"));

export function threadPages(key) {
  if (!threads.has(key)) {
    const take = (page) => {
      remember(page);
      for (const turn of page.turns) accept(turn);
      return page.turns.map((turn) => turn.id);
    };
    const tell = () => {
      if (threads.get(key).state === "missing") conversations.delete(key);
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

/** After time without a socket, any thread may have changed. Each is read again when it is next wanted. */
export function doubtThreads() {
  for (const pages of threads.values()) pages.isFresh = false;
}

on("turn", (turn, earlier) => {
  if (earlier || !turn.live) return;
  const known = conversations.get(turn.key);
  remember({ id: turn.key, title: known?.title || titleFor(turn.text), asked_at: turn.created_at });
  if (!known?.title) threadPages(turn.key).refresh();
  emit("list");
});

import { query } from "./api.js";

const RETRY_MS = 3_000;

/**
 * An unbroken run of pages, from the newest item back to `oldest`. Items are ordered by a number.
 * `take(page, since, isFirst)` returns those numbers; `since` is when the page was asked for.
 */
export class Pages {
  oldest = -Infinity;
  newest = -Infinity;
  before = null;
  state = "unloaded"; // or loaded, failed, missing
  isFresh = false;
  #isLoadingOlder = false;
  #request = 0;
  #firstPage = [[], null];

  constructor(path, take, tell, filter = {}) {
    Object.assign(this, { path, take, tell, filter });
  }

  async refresh() {
    const request = ++this.#request;
    const since = performance.now();
    this.isFresh = true;
    const { status, body } = await query(this.path, this.filter);
    if (request !== this.#request) return;
    if (status === 200) {
      const places = this.take(body, since, true);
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
    const since = performance.now();
    const { status, body } = await query(this.path, { ...this.filter, before });
    this.#isLoadingOlder = false;
    if (status !== 200 || before !== this.before) return;
    this.#reach(this.take(body, since, false), body.before);
    this.tell();
  }

  /** Back to one page, so that opening a thread costs the same however far it was once read. */
  rewind() {
    this.#reach(...this.#firstPage);
  }

  /** As if nothing had been loaded, whatever answer is still on its way. */
  reset() {
    this.#request++;
    this.#firstPage = [[], null];
    Object.assign(this, { oldest: -Infinity, newest: -Infinity, before: null, state: "unloaded", isFresh: false });
  }

  /** For good, whatever answer is still on its way. */
  close() {
    this.#request++;
    Object.assign(this, { state: "missing", isFresh: true, before: null });
  }

  #reach(places, before) {
    this.before = before;
    this.oldest = before ? Math.min(...places) : -Infinity;
  }
}

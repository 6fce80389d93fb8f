// Draws one question and its reply. An unsent question is drawn as a turn whose status is "unsent".

import { locale } from "./config.js";
import { copyReply } from "./copying.js";
import { byId, fromTemplate, setText } from "./dom.js";
import { startEdit } from "./editing.js";
import { askForArticle, thumbsDown, thumbsUp } from "./feedback.js";
import { stop } from "./live.js";
import { ask } from "./outbox.js";
import { replyIn, sourceChips } from "./reply-view.js";
import * as socket from "./socket.js";
import { showSources } from "./sources-panel.js";
import { hasEnded, typedIn } from "./turns.js";
import { maskedText, problemText, waitText } from "./wording.js";

const [FOLD_CHARACTERS, FOLD_LINES] = [900, 8];
const clock = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

function openingOf(text) {
  const opening = text.slice(0, FOLD_CHARACTERS).split("\n", FOLD_LINES).join("\n");
  return text.length - opening.length > 80 ? `${opening.trimEnd()}…` : text;
}

function progressOf({ status, waiting, stopping, reply }) {
  if (status === "unsent") {
    return socket.state === "ready" ? gettext("Sending…") : gettext("Not sent yet. It will go when the desk reconnects.");
  }
  if (status === "stopped") return gettext("Stopped");
  if (hasEnded({ status })) return "";
  if (stopping) return gettext("Stopping…");
  if (waiting?.place) {
    return interpolate(gettext("%(message)s · number %(place)s in the queue"), { ...waiting, message: waitText(waiting) }, true);
  }
  if (waiting) return waitText(waiting);
  if (status === "queued") return gettext("Queued");
  return reply ? gettext("Answering…") : gettext("Thinking…");
}

/** Sets the text of a line that is there only when it has something to say. */
function say(part, text) {
  setText(part, text);
  part.parentElement.hidden = !text;
}

export class TurnView {
  #parts = fromTemplate("turn-template");
  #showReply = replyIn(this.#parts.reply);
  #isUnfolded = false;
  #turn;
  #drawn;
  #chips = "";
  root = this.#parts.root;

  constructor() {
    const parts = this.#parts;
    parts.copy.onclick = () => copyReply(parts.copy, parts.reply);
    parts.cancel.onclick = () => stop(this.#turn.id);
    parts.edit.onclick = () => startEdit(this.#turn);
    parts.up.onclick = () => thumbsUp(this.#turn);
    parts.down.onclick = () => thumbsDown(this.#turn);
    parts.askForArticle.onclick = () => askForArticle(this.#turn);
    parts.retry.onclick = ({ detail: clicks }) => {
      if (clicks > 1) return;
      const { key, text, id, action } = this.#turn;
      this.#keepingFocus(() => (parts.retry.hidden = true)); // at once, so that it cannot ask twice
      this.#drawn = null;
      ask(key, text, { replaces: id, action, isRetry: true });
    };
    parts.unfold.onclick = () => {
      this.#isUnfolded = !this.#isUnfolded;
      this.#drawQuestion();
    };
    parts.earlier.onclick = () => {
      parts.body.hidden = !parts.body.hidden;
      parts.earlier.ariaExpanded = String(!parts.body.hidden);
    };
    this.root.onclick = ({ target }) => {
      const mark = target.closest("[data-source]");
      if (mark) showSources(this.#turn, Number(mark.dataset.source), document.activeElement === mark ? mark : null);
    };
  }

  get key() {
    return this.#turn.key;
  }

  /** A button that goes away must not take the keyboard's place in the page with it. */
  #keepingFocus(change) {
    const focused = this.root.contains(document.activeElement) && document.activeElement;
    change();
    if (focused && (!focused.isConnected || focused.closest("[hidden]"))) byId("thread").focus({ preventScroll: true });
  }

  #drawQuestion() {
    const { question, unfold, action, masked } = this.#parts;
    const turn = this.#turn;
    const text = typedIn(turn);
    const opening = openingOf(text);
    say(action, turn.action?.name ?? "");
    say(masked, maskedText(turn));
    setText(question, this.#isUnfolded ? text : opening);
    question.hidden = !text;
    if (turn.created_at) question.title = clock.format(new Date(turn.created_at));
    unfold.hidden = opening === text;
    setText(unfold, this.#isUnfolded ? gettext("Show less") : gettext("Show all"));
  }

  #drawOutcome({ isReplaced, isLast }) {
    const [turn, parts] = [this.#turn, this.#parts];
    const isAnswered = Boolean(hasEnded(turn) && turn.reply);
    say(parts.error, problemText(turn.error));
    say(parts.notice, problemText(turn.notice));
    const chips = isAnswered ? JSON.stringify([turn.seq, turn.sources]) : "";
    if (chips !== this.#chips) parts.sources.replaceChildren(...(chips ? sourceChips(parts.reply, turn.sources) : []));
    this.#chips = chips;
    parts.noArticle.hidden = !(turn.no_article && turn.status === "completed");
    parts.askForArticle.hidden = Boolean(turn.review);
    parts.inReview.hidden = turn.review !== "open";
    parts.resolved.hidden = turn.review !== "resolved";
    parts.copy.hidden = !isAnswered || Boolean(parts.reply.querySelector(".draft"));
    for (const rating of ["up", "down"]) {
      parts[rating].hidden = !isAnswered;
      parts[rating].ariaPressed = String(turn.rating === rating);
    }
    parts.cancel.hidden = turn.status !== "queued" || Boolean(turn.stopping);
    // Later replies build on a completed one, so only the last of those can be replaced.
    parts.retry.hidden = isReplaced || !hasEnded(turn) || (turn.status === "completed" && !isLast);
    parts.retry.classList.toggle("quiet", turn.status === "completed");
    parts.edit.hidden = isReplaced || !hasEnded(turn) || !isLast;
  }

  /** All that changes while a reply streams. */
  drawText(turn) {
    this.#showReply(turn);
    setText(this.#parts.progress, progressOf(turn));
  }

  /** Cheap when nothing has changed, since a thread asks it of every turn. */
  draw(turn, isReplaced, isLast) {
    const drawn = `${turn.seq} ${isReplaced} ${isLast} ${turn.status === "unsent" && socket.state}`;
    if (turn === this.#turn && drawn === this.#drawn) return;
    const parts = this.#parts;
    const isNewState = turn !== this.#turn;
    [this.#turn, this.#drawn] = [turn, drawn];
    this.#keepingFocus(() => {
      if (isNewState) this.#drawQuestion();
      if (this.root.dataset.status !== turn.status) this.root.dataset.status = turn.status;
      if (parts.earlier.hidden === isReplaced) {
        parts.earlier.hidden = !isReplaced;
        parts.body.hidden = isReplaced;
      }
      this.drawText(turn);
      this.#drawOutcome({ isReplaced, isLast });
    });
  }
}

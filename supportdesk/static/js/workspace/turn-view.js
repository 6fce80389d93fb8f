// Draws one question and its reply. An unsent question is drawn as a turn whose status is "unsent".

import { copy } from "../clipboard.js";
import { locale } from "./config.js";
import { fromTemplate, setText } from "./dom.js";
import { stop } from "./live.js";
import { markdownIn } from "./markdown.js";
import { ask } from "./outbox.js";
import { plainText } from "./plain-text.js";
import * as socket from "./socket.js";
import { hasEnded } from "./turns.js";
import { maskedText } from "./wording.js";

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
  if (waiting?.place) return interpolate(gettext("%(message)s · number %(place)s in the queue"), waiting, true);
  if (waiting) return waiting.message;
  if (status === "queued") return gettext("Queued");
  return reply ? gettext("Answering…") : gettext("Thinking…");
}

export class TurnView {
  #parts = fromTemplate("turn-template");
  #showReply = markdownIn(this.#parts.reply);
  #isUnfolded = false;
  #turn;
  #drawn;
  root = this.#parts.root;

  constructor() {
    const parts = this.#parts;
    parts.copy.onclick = () => copy(parts.copy, plainText(parts.reply), parts.reply.innerHTML);
    parts.cancel.onclick = () => stop(this.#turn.id);
    parts.retry.onclick = () => {
      parts.retry.hidden = true; // at once, or a double click would ask twice
      this.#drawn = null;
      ask(this.#turn.key, this.#turn.text, this.#turn.id);
    };
    parts.unfold.onclick = () => {
      this.#isUnfolded = !this.#isUnfolded;
      this.#drawQuestion();
    };
    parts.earlier.onclick = () => {
      parts.body.hidden = !parts.body.hidden;
      parts.earlier.ariaExpanded = String(!parts.body.hidden);
    };
  }

  get key() {
    return this.#turn.key;
  }

  #drawQuestion() {
    const { question, unfold } = this.#parts;
    const { text, created_at } = this.#turn;
    const opening = openingOf(text);
    setText(question, this.#isUnfolded ? text : opening);
    if (created_at) question.title = clock.format(new Date(created_at));
    setText(this.#parts.masked, maskedText(this.#turn));
    this.#parts.masked.parentElement.hidden = !this.#turn.masked?.length;
    unfold.hidden = opening === text;
    setText(unfold, this.#isUnfolded ? gettext("Show less") : gettext("Show all"));
  }

  /** Cheap when nothing has changed, since a thread asks it of every turn. */
  draw(turn, isReplaced) {
    const drawn = `${turn.seq} ${isReplaced} ${socket.state}`;
    if (turn === this.#turn && drawn === this.#drawn) return;
    const parts = this.#parts;
    const isNewState = turn !== this.#turn;
    [this.#turn, this.#drawn] = [turn, drawn];
    if (isNewState) this.#drawQuestion();
    this.root.dataset.status = turn.status;
    if (parts.earlier.hidden === isReplaced) {
      parts.earlier.hidden = !isReplaced;
      parts.body.hidden = isReplaced;
    }
    this.#showReply(turn.reply ?? "");
    for (const kind of ["error", "notice"]) {
      parts[kind].parentElement.hidden = !turn[kind];
      setText(parts[kind], turn[kind]?.message ?? "");
    }
    setText(parts.progress, progressOf(turn));
    parts.copy.hidden = !(hasEnded(turn) && turn.reply);
    parts.cancel.hidden = turn.status !== "queued" || Boolean(turn.stopping);
    parts.retry.hidden = isReplaced || !["failed", "stopped"].includes(turn.status);
  }
}

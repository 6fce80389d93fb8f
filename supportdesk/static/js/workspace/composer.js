// The box in which questions are written. It always holds the open conversation's draft.

import { isComposing } from "../keys.js";
import { actions } from "./actions.js";
import { config, locale } from "./config.js";
import { threadPages } from "./conversations.js";
import { byId, setText } from "./dom.js";
import { draftOf, keepDraft } from "./drafts.js";
import { editIn, endEdit, startEdit } from "./editing.js";
import { on } from "./events.js";
import { stop } from "./live.js";
import { ask, isStored, unsentIn } from "./outbox.js";
import { openKey, rename } from "./router.js";
import { follow } from "./scrolling.js";
import { toast } from "./toast.js";
import { hasEnded, turnsIn, unfinishedIn } from "./turns.js";

const LIMIT = config.questionCharacters;
// A little too much can be trimmed in the box. Far too much would freeze the page while it is laid out.
const LARGEST_PASTE = 2 * LIMIT;
const MANY_LINES = 3_000; // the browser's time to lay out the box grows faster than its lines

const form = byId("composer");
const box = byId("question");
const hasKeyboard = matchMedia("(pointer: fine), (pointer: none)");
const numbers = new Intl.NumberFormat(locale);

/** As the server counts, in which an emoji is one. */
const charactersIn = (text) => text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
const withSizes = (message, size) => interpolate(message, { size: numbers.format(size), most: numbers.format(LIMIT) }, true);

function lengthProblem() {
  const size = box.value.length > LIMIT ? charactersIn(box.value) : 0;
  const message = gettext("The question has %(size)s characters, and the limit is %(most)s. Shorten it to send it.");
  return size > LIMIT ? withSizes(message, size) : "";
}

function draw(problem) {
  const tooLong = lengthProblem();
  setText(byId("composer-problem-text"), problem || tooLong);
  byId("composer-problem").hidden = !(problem || tooLong);
  byId("send").disabled = Boolean(tooLong) || !box.value.trim();
}

function showDraft() {
  const { text, problem } = draftOf(openKey);
  if (box.value !== text) box.value = text;
  byId("editing").hidden = !editIn(openKey);
  draw(problem);
}

function typed() {
  keepDraft(openKey, box.value);
  draw();
}

const stoppable = () => unfinishedIn(openKey).find((turn) => turn.status === "running" && !turn.stopping);

export function write(text) {
  box.value = text;
  typed();
}

/** Only a member's own action can make sense with no text and no thread. */
export const canRun = (action, text) => action.own || text.trim() || turnsIn(openKey).length || unsentIn(openKey).length;

/** Ask `text` in place of what is in the box. With an action it may be empty. */
export function send(text, chosen) {
  const edit = editIn(openKey);
  const action = chosen ?? actions.find(({ name }) => name === edit?.action);
  if (lengthProblem() || !(action || text.trim())) return;
  if (action && !canRun(action, text)) {
    box.focus();
    return toast(gettext("Paste a ticket or type something first, then run the action."));
  }
  endEdit(openKey); // first, to make room for the question
  rename(ask(openKey, text, { replaces: edit?.turn, action: action && { id: action.id, name: action.name, text } }));
  showDraft();
  follow();
  if (document.activeElement.closest(".turn")) byId("thread").focus(); // the next shortcut is for the new reply
}

function cancelEdit() {
  endEdit(openKey);
  showDraft();
  box.focus();
}

/** The up arrow in an empty box starts an edit, and Escape drops it. */
function steerEdit(event) {
  if (event.key === "Escape" && editIn(openKey)) cancelEdit();
  else if (event.key === "ArrowUp" && !box.value && !event.altKey && !unsentIn(openKey).length) {
    const last = turnsIn(openKey).at(-1);
    if (!last || !hasEnded(last)) return;
    startEdit(last);
  } else return;
  event.preventDefault();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(box.value);
  box.focus();
});
byId("cancel-edit").addEventListener("click", cancelEdit);

box.addEventListener("input", typed);
box.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.shiftKey || isComposing(event)) return;
  if (event.key !== "Enter") return steerEdit(event);
  if (!hasKeyboard.matches && !event.ctrlKey && !event.metaKey) return; // a phone has no other way to break a line
  event.preventDefault();
  form.requestSubmit();
});
box.addEventListener("beforeinput", (event) => {
  const added = event.data ?? event.dataTransfer?.getData("text/plain") ?? "";
  const kept = box.value.length - (box.selectionEnd - box.selectionStart);
  const room = added.split("\n", MANY_LINES).length < MANY_LINES ? LARGEST_PASTE : LIMIT;
  if (added.length < 2 || kept + added.length <= room) return;
  event.preventDefault();
  const message = gettext(
    "That text was not added: it would make %(size)s characters, and the limit is %(most)s. Paste only what matters.",
  );
  draw(withSizes(message, kept + charactersIn(added)));
});

byId("stop").addEventListener("click", () => {
  if (document.activeElement === byId("stop")) box.focus();
  const turn = stoppable();
  if (turn) stop(turn.id);
});

for (const suggestion of document.querySelectorAll("[data-suggests]")) {
  suggestion.addEventListener("click", () => {
    write([box.value, suggestion.dataset.suggests].filter(Boolean).join("\n"));
    box.focus();
  });
}

on("turn open thread", () => {
  byId("stop").hidden = !stoppable();
  form.hidden = isStored(openKey) && threadPages(openKey).state === "missing" && !box.value;
});
on("edit", () => box.focus());
on("draft", (key) => key === openKey && showDraft());
on("open", (key, moved) => {
  showDraft();
  box.disabled = false; // until now, anything typed would have been overwritten by the draft
  if (moved && hasKeyboard.matches) box.focus();
});

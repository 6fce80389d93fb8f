// The actions under "/". One runs on whatever else is in the box or, if nothing is, on the thread.

import { isComposing } from "../keys.js";
import { manageActions } from "./action-editor.js";
import { actions, refreshActions } from "./actions.js";
import { declare } from "./commands.js";
import { canRun, send, write } from "./composer.js";
import { byId } from "./dom.js";
import { on } from "./events.js";
import { Picker, folded, matches } from "./picker.js";

const AGENTS_COMMAND = /^(notes?|forget)$/i; // for shift notes, and sent as text
const LONGEST_WORD = 60;
const box = byId("question");
const list = byId("action-list");
let isOpen = false;

const slugOf = ({ name }) => folded(name).replace(/\s+/g, "-");
const items = () =>
  actions.map((action, index) => ({ id: `action-${action.id}`, action, label: action.name, icon: "zap", keys: index < 9 ? [`${index + 1}`] : [] }));
const MANAGE = { id: "manage-actions", label: gettext("Edit your actions…"), icon: "settings" };

/** The "/word" that starts the caret's line and ends at the caret. */
function slashWord() {
  const end = box.selectionStart;
  const word = box.value.slice(Math.max(0, end - LONGEST_WORD), end).match(/\/([\p{L}\p{N}-]*)$/u)?.[1];
  const start = end - word?.length - 1;
  return word !== undefined && (start === 0 || box.value[start - 1] === "\n") ? { word, start, end } : null;
}

function textBeside() {
  const found = slashWord();
  return found ? (box.value.slice(0, found.start) + box.value.slice(found.end)).trim() : box.value;
}

const picker = new Picker(box, list, ({ action }) => {
  const text = textBeside();
  close();
  write(text);
  if (action) send(text, action);
  else manageActions();
});

function close() {
  if (isOpen) picker.show([]);
  isOpen = false;
}

function draw() {
  const word = slashWord()?.word ?? "";
  const found = items().filter(({ action }) => matches(`${slugOf(action)} ${/\d/.test(action.id) ? "" : action.id}`, word));
  picker.show(AGENTS_COMMAND.test(word) ? [] : word ? found.map((item) => ({ ...item, keys: [] })) : [...found, MANAGE]);
}

function show() {
  box.focus();
  isOpen = true;
  draw();
  refreshActions();
}

function startWithSlash() {
  if (!box.value) write("/"); // it may be the start of "/note"
  show();
}

/** "/translate Portuguese" runs that action on what follows. */
function runTypedOut(event) {
  const [start, word] = box.value.match(/^\/(\S+)\s+/) ?? [];
  const action = word && !AGENTS_COMMAND.test(word) && actions.find((each) => [slugOf(each), each.id.replace(/^\d+$/, "")].includes(folded(word)));
  if (!action) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  send(box.value.slice(start.length), action);
}

box.addEventListener("input", (event) => {
  if (!slashWord()) close();
  else if (isOpen) draw();
  else if (event.data === "/" && event.inputType !== "insertFromPaste") show();
});
box.addEventListener(
  "keydown",
  (event) => {
    if (!picker.active || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const found = slashWord();
    const numbered = !found?.word && items().find(({ keys }) => keys.includes(event.key));
    if (numbered) picker.choose(numbered);
    else if (event.key === "Escape") close();
    else if (event.key === "Tab" && !event.shiftKey && found && picker.active.action) {
      write(`/${slugOf(picker.active.action)} ${textBeside()}`);
      close();
    } else return /^(Arrow(Left|Right)|Home|End)$/.test(event.key) && close();
    event.preventDefault();
  },
  { capture: true },
);
box.addEventListener("blur", close);
box.addEventListener("pointerdown", close);
box.form.addEventListener("submit", runTypedOut, { capture: true });
byId("show-actions").addEventListener("mousedown", (event) => event.preventDefault());
byId("show-actions").addEventListener("click", () => (picker.active ? close() : show()));
on("actions", () => isOpen && draw());
on("open", close);

const canAsk = () => !box.form.hidden;
declare("actions", () => [
  ...items().map((item) => ({ ...item, when: () => canAsk() && canRun(item.action, box.value), run: () => send(box.value, item.action) })),
  { id: "all-actions", label: gettext("All actions"), icon: "list-checks", keys: ["/"], when: canAsk, run: startWithSlash },
  { ...MANAGE, run: manageActions },
]);

// Everything that a member can do, declared once for the keyboard, the palette, the menu and the shortcut sheet.

import { isComposing } from "../keys.js";
import { element } from "./dom.js";
import * as saved from "./saved.js";

export const GROUPS = {
  reply: gettext("Reply"),
  actions: gettext("Actions"),
  conversation: gettext("Conversation"),
  go: gettext("Go to"),
  settings: gettext("Preferences"),
};
const isApple = /Mac|iP/.test(navigator.platform);
const KEY_NAMES = { Mod: isApple ? "⌘" : "Ctrl", Alt: isApple ? "⌥" : "Alt", ArrowUp: "↑", ArrowDown: "↓" };
const sources = [];

/**
 * Takes {id, label, icon, keys, when, run} objects, or a function that returns the current ones.
 * `keys` lists shortcuts such as "Shift A". Those with Mod or Alt also work while typing.
 */
export function declare(group, commands) {
  sources.push({ group, current: Array.isArray(commands) ? () => commands : commands });
}

export const commandsIn = (name) =>
  sources.filter(({ group }) => group === name).flatMap(({ current }) => current().map((each) => ({ ...each, group: GROUPS[name] })));
const all = () => Object.keys(GROUPS).flatMap(commandsIn);
export const isAvailable = (command) => !command.when || Boolean(command.when());
export const available = () => all().filter(isAvailable);

/** Speech input and some hands press letters by accident, so these can be switched off. */
export const singleKeysAreOn = () => !saved.read("single-keys-off");
export const switchSingleKeys = () => saved.write("single-keys-off", singleKeysAreOn());

export const keycaps = (shortcut) => shortcut.split(" ").map((key) => element("kbd", KEY_NAMES[key] ?? key));

function shortcutOf(event) {
  // On an Arabic or Cyrillic keyboard, a letter is known by its place.
  const byPlace = /^\P{ASCII}$/u.test(event.key) && event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  const key = byPlace || (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const held = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", event.shiftKey && !/^[^A-Z]$/.test(key) && "Shift"];
  return [...held.filter(Boolean), key].join(" ");
}

document.addEventListener("keydown", (event) => {
  if (!event.key || event.defaultPrevented || isComposing(event) || document.querySelector("dialog[open]")) return;
  const shortcut = shortcutOf(event);
  const isSingle = !/^(Mod|Alt) /.test(shortcut);
  if (isSingle && (event.target.matches("input, textarea") || !singleKeysAreOn())) return;
  const command = all().find(({ keys }) => keys?.includes(shortcut));
  if (!command || !isAvailable(command)) return;
  event.preventDefault();
  if (!event.repeat || command.repeats) command.run();
});

document.addEventListener("click", ({ target }) => {
  const id = target.closest("[data-command]")?.dataset.command;
  if (!id) return;
  target.closest(".menu")?.hidePopover();
  available().find((command) => command.id === id)?.run();
});

for (const hint of document.querySelectorAll("[data-keys]")) hint.replaceChildren(...keycaps(hint.dataset.keys));

// This membership's part of the browser's storage, which all its tabs share. What does not fit stays in memory.

import { memberPrefix, stillOwner, storage } from "../owner.js";
import { config } from "./config.js";
import { emit } from "./events.js";

const prefix = memberPrefix(config.member);
const unsaved = new Map();

/** Whether closing this tab would lose words that the member typed. */
export const isAtRisk = () => [...unsaved.keys()].some((name) => /^(draft|unsent):/.test(name));

export const read = (name) => unsaved.get(name) ?? JSON.parse(storage?.getItem(prefix + name) ?? "null");

export function write(name, value) {
  if (!stillOwner()) return;
  try {
    storage.setItem(prefix + name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
  emit("storage");
}

export function remove(name) {
  storage?.removeItem(prefix + name);
  unsaved.delete(name);
  emit("storage");
}

/** What follows `kind` in each name that starts with it. */
export function namesUnder(kind) {
  const stored = Object.keys(storage ?? {}).filter((key) => key.startsWith(prefix));
  const names = new Set([...stored.map((key) => key.slice(prefix.length)), ...unsaved.keys()]);
  return [...names].filter((name) => name.startsWith(kind)).map((name) => name.slice(kind.length));
}

export function onChangeInOtherTab(kind, listener) {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(prefix + kind) && stillOwner()) listener(key.slice((prefix + kind).length));
  });
}

addEventListener("beforeunload", (event) => isAtRisk() && stillOwner() && event.preventDefault());

// Which conversation is on screen. Each has its own address.

import { config } from "./config.js";
import { ensureFresh, threadPages } from "./conversations.js";
import { emit, on } from "./events.js";
import { NEW, currentKey, isProvisional, isStored } from "./outbox.js";

export let openKey = NEW;

export const urlOf = (key) => config.home + (isStored(key) ? `c/${key}/` : isProvisional(key) ? `#${key}` : "");

function keyAt({ pathname, hash }) {
  const id = pathname.match(/\/c\/0*(\d+)\/$/)?.[1];
  return id ?? (isProvisional(hash.slice(1)) ? currentKey(hash.slice(1)) : NEW);
}

/** `moved` is false when the conversation on screen has only been given another key. */
function show(key, moved) {
  openKey = key;
  history.replaceState(null, "", urlOf(key));
  if (isStored(key)) {
    threadPages(key).rewind();
    ensureFresh(key);
  }
  emit("open", key, moved);
}

export function open(key) {
  if (key !== openKey) history.pushState(null, "", urlOf(key));
  show(key, true);
}

export const rename = (key) => key === openKey || show(key, false);
export const openFromAddress = () => show(keyAt(location), true);

on("outbox", () => rename(currentKey(openKey)));
addEventListener("popstate", openFromAddress);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-conversation]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  open(keyAt(link));
});

// When the sign-in ends, the page forgets what the server sent, and hides what was typed until the same person is back.

import { config } from "./config.js";
import { byId } from "./dom.js";
import { emit, on } from "./events.js";
import { isAtRisk } from "./saved.js";

const shell = document.querySelector(".shell");
const dialog = byId("lock");

function lock() {
  emit("locked");
  const link = byId("sign-in-again");
  link.href = `${config.signIn}?${new URLSearchParams({ next: location.pathname })}`;
  // This tab then holds the only copy of something typed, so it must stay open.
  link.target = isAtRisk() || shell.querySelector("dialog[open] form") ? "_blank" : "";
  dialog.showModal();
  shell.hidden = true;
}

function unlock() {
  shell.hidden = false;
  dialog.close();
}

// Not on "lost": losing the network proves nothing about who is there.
on("connection", (state) => (state === "signed-out" ? lock() : state !== "lost" && unlock()));
dialog.addEventListener("close", () => shell.hidden && dialog.showModal()); // not every browser knows `closedby`

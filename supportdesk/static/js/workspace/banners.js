// Tells the member when the connection or the browser's storage is in trouble.

import { config } from "./config.js";
import { byId } from "./dom.js";
import { on } from "./events.js";
import { isAtRisk } from "./saved.js";
import * as socket from "./socket.js";

const BLIP_MS = 1_500; // a reconnection quicker than this is not worth a glance
let timer;

function draw() {
  for (const banner of document.querySelectorAll("[data-connection]")) {
    banner.hidden = banner.dataset.connection !== socket.state;
  }
}

function drawSignInLink() {
  const link = byId("sign-in-again");
  link.href = `${config.signIn}?${new URLSearchParams({ next: location.pathname })}`;
  link.target = isAtRisk() ? "_blank" : ""; // this tab holds the only copy
}

on("connection", (state) => {
  clearTimeout(timer);
  if (state === "lost") timer = setTimeout(draw, BLIP_MS);
  else draw();
});
on("storage", () => (byId("storage-full").hidden = !isAtRisk()));
on("open storage", drawSignInLink);
byId("reconnect").addEventListener("click", socket.nudge);

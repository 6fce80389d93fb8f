// Tells the member when the connection or the browser's storage is in trouble.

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

on("connection", (state) => {
  clearTimeout(timer);
  if (state === "lost") timer = setTimeout(draw, BLIP_MS);
  else draw();
});
on("storage", () => (byId("storage-full").hidden = !isAtRisk()));
byId("reconnect").addEventListener("click", socket.nudge);

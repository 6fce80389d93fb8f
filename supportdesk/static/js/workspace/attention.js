// Says what is open and what is ready: in the heading, in the tab's title, and once to screen readers.

import { config } from "./config.js";
import { conversations, titleFor } from "./conversations.js";
import { byId, setText } from "./dom.js";
import { emit, on } from "./events.js";
import { markdownIn } from "./markdown.js";
import { isStored, unsentIn } from "./outbox.js";
import { openKey } from "./router.js";
import { hasEnded } from "./turns.js";

const ANNOUNCEMENT_KEPT_MS = 20_000;

export const unread = new Map(); // key → the status with which its latest unseen turn ended

function announce(text) {
  const line = Object.assign(document.createElement("p"), { textContent: text });
  byId("announcements").append(line);
  setTimeout(() => line.remove(), ANNOUNCEMENT_KEPT_MS);
}

function spoken(turn) {
  if (turn.status === "stopped") return gettext("Stopped");
  if (turn.key !== openKey) {
    const news = turn.error ? gettext("A reply failed in: %s") : gettext("A reply is ready in: %s");
    return interpolate(news, [conversations.get(turn.key)?.title ?? ""]);
  }
  if (turn.error) return turn.error.message;
  const reply = document.createElement("div");
  markdownIn(reply)(turn.reply);
  return [...[...reply.children].map((block) => block.textContent), turn.notice?.message ?? ""].join(" ").trim();
}

function drawTitles() {
  if (!document.hidden && unread.delete(openKey)) emit("unread");
  const title = conversations.get(openKey)?.title || titleFor(unsentIn(openKey)[0] ?? { text: "" });
  const isLoading = isStored(openKey) && !conversations.has(openKey);
  setText(byId("heading"), title || (isLoading ? gettext("Conversation") : gettext("New conversation")));
  byId("delete").hidden = !conversations.has(openKey);
  // No conversation's title here: the browser's history keeps tab titles after a sign-out.
  document.title = `${unread.size ? `(${unread.size}) ` : ""}${config.tenantName} · Supportdesk`;
}

on("turn", (turn, earlier) => {
  if (turn.status === earlier?.status || !(earlier || turn.isNews)) return;
  if (turn.status === "running" && turn.key === openKey) announce(gettext("Answering…"));
  if (!hasEnded(turn)) return;
  announce(spoken(turn));
  if (turn.status !== "stopped") unread.set(turn.key, turn.status);
  drawTitles();
});
on("erased", (key) => {
  unread.delete(key);
  byId("announcements").replaceChildren();
});
on("open list outbox", drawTitles);
document.addEventListener("visibilitychange", drawTitles);

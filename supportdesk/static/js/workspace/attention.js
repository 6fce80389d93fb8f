// Says what is open and what is ready: in the heading, in the tab's title, and once to screen readers.

import { AGENTS_MARK, MARK } from "./citations.js";
import { config } from "./config.js";
import { conversations, lists, markSeen, nameOf, titleFor } from "./conversations.js";
import { byId, element, replaceInText, setText } from "./dom.js";
import { emit, on } from "./events.js";
import { markdownIn } from "./markdown.js";
import { isStored, unsentIn } from "./outbox.js";
import { open, openKey } from "./router.js";
import { toast } from "./toast.js";
import { hasEnded } from "./turns.js";
import { maskedText, problemText } from "./wording.js";

const ANNOUNCEMENT_KEPT_MS = 20_000;

export const unread = new Map(); // key → its unseen news: completed, failed, received or resolved
const isKeptByTheDesk = (news) => news === "received" || news === "resolved";

function announce(text) {
  const line = element("p", text);
  byId("announcements").append(line);
  setTimeout(() => line.remove(), ANNOUNCEMENT_KEPT_MS);
}

function spoken(turn) {
  if (turn.status === "stopped") return gettext("Stopped");
  if (turn.key !== openKey) {
    const news = turn.error ? gettext("A reply failed in: %s") : gettext("A reply is ready in: %s");
    return interpolate(news, [conversations.get(turn.key)?.title ?? ""]);
  }
  if (turn.error) return problemText(turn.error);
  const reply = element("div");
  markdownIn(reply)(turn.reply);
  for (const mark of turn.sources.length ? [MARK, AGENTS_MARK] : []) replaceInText(reply, mark, () => []);
  for (const draft of reply.querySelectorAll("section")) draft.prepend(`${gettext("Draft for the customer")}: `);
  const caveats = [problemText(turn.notice), turn.no_article ? gettext("No help article covers this.") : ""];
  return [...[...reply.children].map((block) => block.textContent), ...caveats].join(" ").trim();
}

function drawTitles() {
  if (!document.hidden) {
    markSeen(openKey);
    if (unread.delete(openKey)) emit("unread");
  }
  const title = conversations.get(openKey)?.title || titleFor(unsentIn(openKey)[0] ?? { text: "" });
  const isLoading = isStored(openKey) && !conversations.has(openKey);
  setText(byId("heading"), title || (isLoading ? gettext("Conversation") : gettext("New conversation")));
  // No conversation's title here: the browser's history keeps tab titles after a sign-out.
  document.title = `${unread.size ? `(${unread.size}) ` : ""}${config.tenantName} · Supportdesk`;
}

function takeNews(key, news) {
  if (news) unread.set(key, news);
  else if (isKeptByTheDesk(unread.get(key))) unread.delete(key);
  emit("unread");
  drawTitles();
  if (!news || lists.news.state === "unloaded") return; // what was waiting when the page loaded needs only its mark
  const text =
    news === "received"
      ? interpolate(gettext("Handed over to you: %s"), [nameOf(conversations.get(key))])
      : gettext("An admin has resolved a question that you sent for review.");
  toast(text, { offer: key === openKey ? null : { label: gettext("Open"), run: () => open(key) } });
}

on("turn", (turn, earlier) => {
  if (turn.status === earlier?.status || !(earlier || turn.isNews)) return;
  if (!earlier && turn.masked?.length && turn.key === openKey) announce(maskedText(turn));
  if (turn.status === "running" && turn.key === openKey) announce(gettext("Answering…"));
  if (!hasEnded(turn)) return;
  announce(spoken(turn));
  if (turn.status !== "stopped") unread.set(turn.key, turn.status);
  drawTitles();
});
on("news", takeNews);
on("erased", (key) => unread.delete(key));
on("locked", () => unread.forEach((news, key) => isKeptByTheDesk(news) && unread.delete(key)));
on("erased locked", () => ["announcements", "toasts"].forEach((id) => byId(id).replaceChildren()));
on("open list outbox", drawTitles);
document.addEventListener("visibilitychange", drawTitles);

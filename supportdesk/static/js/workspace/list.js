// The sidebar's conversations, newest first.

import { unread } from "./attention.js";
import { locale } from "./config.js";
import { conversations, ensureFresh, lists, nameOf, titleFor } from "./conversations.js";
import { arrange, byId, fromTemplate, loadsMore, paced, setText } from "./dom.js";
import { draftKeys, draftOf } from "./drafts.js";
import { on } from "./events.js";
import { NEW, currentKey, isProvisional, isStored, unsent, unsentIn } from "./outbox.js";
import { openKey, urlOf } from "./router.js";
import { unfinishedIn } from "./turns.js";

const NEWS = {
  completed: [gettext("Ready"), "accent"],
  failed: [gettext("Failed"), "bad"],
  received: [gettext("For you"), "accent"],
  resolved: [gettext("Resolved"), "good"],
};
const container = byId("conversations");
const timeOfDay = new Intl.DateTimeFormat(locale, { timeStyle: "short" });
const dayOfYear = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric" });

let rows = new Map(); // by key, in the order shown
let isUnderPointer = false;
export let isShowingArchived = false;

const shownPages = () => (isShowingArchived ? lists.archived : lists.open);
const startOfToday = () => new Date().setHours(0, 0, 0, 0);
export const whenText = (time) => (time >= startOfToday() ? timeOfDay : dayOfYear).format(time);
export const listedKeys = () => entries().map(({ key }) => key);

export function switchList() {
  isShowingArchived = !isShowingArchived;
  shownPages().refresh();
  draw();
  if (!byId("sidebar").checkVisibility()) byId("sidebar").showPopover();
}

function entries() {
  const isInReach = ({ key, isDoubted, askedAt }) => key === openKey || unread.has(key) || (!isDoubted && askedAt >= shownPages().oldest);
  const belongs = ({ archived, news }) => (isShowingArchived ? archived : !archived || news);
  const found = new Map([...conversations].filter(([, each]) => belongs(each) && isInReach(each)));
  for (const question of isShowingArchived ? [] : unsent()) {
    const key = currentKey(question.key);
    if (isProvisional(key) && !found.has(key)) found.set(key, { key, title: titleFor(question), askedAt: question.at });
  }
  return [...found.values()].sort((one, other) => other.askedAt - one.askedAt || other.key - one.key);
}

/** The one thing most worth knowing about a conversation, as [words, tone]. */
function markOf(key, drafts) {
  const hasDraft = drafts.has(key) && key !== openKey;
  if (hasDraft && draftOf(key).problem) return [gettext("Not sent"), "bad"];
  if (unsentIn(key).length) return [gettext("Sending"), ""];
  const busy = unfinishedIn(key);
  if (busy.length) return [busy.some((turn) => turn.status === "running") ? gettext("Answering") : gettext("Queued"), ""];
  if (unread.has(key)) return NEWS[unread.get(key)];
  return hasDraft ? [gettext("Draft"), ""] : [];
}

function drawMark(badge, [words = "", tone = ""]) {
  setText(badge, words);
  badge.className = `badge ${tone}`;
}

function drawRow(row, conversation, drafts, today) {
  const { key, title, ticket, askedAt, handed_over } = conversation;
  const mark = markOf(key, drafts);
  const drawn = JSON.stringify([key, title, ticket, askedAt, !handed_over, mark, today, key === openKey]);
  if (drawn === row.drawn) return;
  row.drawn = drawn;
  row.root.href = urlOf(key);
  row.root.title = title;
  row.root.ariaCurrent = key === openKey ? "page" : null;
  setText(row.title, nameOf(conversation));
  setText(row.ticket, title && ticket ? `#${ticket}` : "");
  row.received.hidden = !handed_over;
  setText(row.time, mark.length ? "" : whenText(askedAt));
  drawMark(row.mark, mark);
}

function draw() {
  const earlier = new Map([...rows].map(([key, row]) => [currentKey(key), row]));
  const wanted = new Map(entries().map((entry) => [entry.key, entry]));
  // Under the pointer every row holds its place, and newcomers wait at the end.
  const order = new Set([...(isUnderPointer ? earlier.keys() : []), ...wanted.keys()].filter((key) => wanted.has(key)));
  rows = new Map([...order].map((key) => [key, earlier.get(key) ?? fromTemplate("conversation-template")]));
  const drafts = new Set(draftKeys());
  const today = startOfToday();
  for (const [key, row] of rows) drawRow(row, wanted.get(key), drafts, today);
  arrange(container, [...rows.values()].map((row) => row.root));
  drawMark(byId("new-mark"), markOf(NEW, drafts));
  byId("older-conversations").hidden = !shownPages().before;
  const isEmpty = shownPages().state === "loaded" && !rows.size;
  byId("list-empty").hidden = !isEmpty || isShowingArchived;
  byId("archive-empty").hidden = !isEmpty || !isShowingArchived;
  byId("show-archived").ariaPressed = String(isShowingArchived);
  setText(byId("list-heading"), isShowingArchived ? pgettext("list of conversations", "Archived") : gettext("Conversations"));
}

const drawSoon = paced(draw);

on("list turn thread outbox draft open unread", drawSoon);
on("locked", () => {
  isShowingArchived = false;
  draw(); // at once, since a tab in the background gets no frames to draw in
});
on("open", (key, moved) => moved && byId("sidebar").matches(":popover-open") && byId("sidebar").hidePopover());
on("open", (key, moved) => moved && rows.get(key)?.root.scrollIntoView({ block: "nearest" }));
container.addEventListener("pointerenter", () => (isUnderPointer = true));
container.addEventListener("pointerleave", () => {
  isUnderPointer = false;
  drawSoon();
});
// The time between pressing and releasing is often enough to load the thread.
container.addEventListener("pointerdown", ({ target }) => {
  const [key] = [...rows].find(([, row]) => row.root.contains(target)) ?? [NEW];
  if (isStored(key)) ensureFresh(key);
});
loadsMore(byId("older-conversations"), () => shownPages().loadOlder());

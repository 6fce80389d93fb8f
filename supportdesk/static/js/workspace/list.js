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

const listPages = lists.open;
const container = byId("conversations");
const timeOfDay = new Intl.DateTimeFormat(locale, { timeStyle: "short" });
const dayOfYear = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric" });

let rows = new Map(); // by key, in the order shown
let isUnderPointer = false;

function entries() {
  const found = new Map([...conversations].filter(([key, each]) => (!each.archived && !each.isDoubted && each.askedAt >= listPages.oldest) || key === openKey));
  for (const { key: askedIn, text, at } of unsent()) {
    const key = currentKey(askedIn);
    if (isProvisional(key) && !found.has(key)) found.set(key, { key, title: titleFor({ text }), askedAt: at });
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
  if (unread.has(key)) return unread.get(key) === "failed" ? [gettext("Failed"), "bad"] : [gettext("Ready"), "accent"];
  return hasDraft ? [gettext("Draft"), ""] : [];
}

function drawMark(badge, [words = "", tone = ""]) {
  setText(badge, words);
  badge.className = `badge ${tone}`;
}

function drawRow(row, { key, title, askedAt }, drafts, today) {
  const mark = markOf(key, drafts);
  const drawn = JSON.stringify([key, title, askedAt, mark, today, key === openKey]);
  if (drawn === row.drawn) return;
  row.drawn = drawn;
  row.root.href = urlOf(key);
  row.root.title = title;
  row.root.ariaCurrent = key === openKey ? "page" : null;
  setText(row.title, title || gettext("New conversation"));
  setText(row.time, mark.length ? "" : (askedAt >= today ? timeOfDay : dayOfYear).format(askedAt));
  drawMark(row.mark, mark);
}

function draw() {
  const earlier = new Map([...rows].map(([key, row]) => [currentKey(key), row]));
  const wanted = new Map(entries().map((entry) => [entry.key, entry]));
  // Under the pointer every row holds its place, and newcomers wait at the end.
  const order = new Set([...(isUnderPointer ? earlier.keys() : []), ...wanted.keys()].filter((key) => wanted.has(key)));
  rows = new Map([...order].map((key) => [key, earlier.get(key) ?? fromTemplate("conversation-template")]));
  const drafts = new Set(draftKeys());
  const today = new Date().setHours(0, 0, 0, 0);
  for (const [key, row] of rows) drawRow(row, wanted.get(key), drafts, today);
  arrange(container, [...rows.values()].map((row) => row.root));
  drawMark(byId("new-mark"), markOf(NEW, drafts));
  byId("older-conversations").hidden = !listPages.before;
  byId("list-empty").hidden = listPages.state !== "loaded" || rows.size > 0;
}

const drawSoon = paced(draw);

on("list turn thread outbox draft open unread", drawSoon);
on("open", (key, moved) => moved && byId("sidebar").matches(":popover-open") && byId("sidebar").hidePopover());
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
loadsMore(byId("older-conversations"), () => listPages.loadOlder());

// The thread follows new text only while the reader is at the bottom.

import { byId } from "./dom.js";

const NEAR_PX = 32;
const scroller = byId("thread");
const toLatest = byId("to-latest");

let isFollowing = true;
let lastTop = 0;

const distanceToBottom = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;

function settle() {
  if (isFollowing) scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
  toLatest.hidden = distanceToBottom() <= NEAR_PX;
}

function noticeScrolling() {
  // The smallest move up lets go, or a fast stream would pull the reader back down.
  if (scroller.scrollTop < lastTop) isFollowing = distanceToBottom() < 2;
  else if (scroller.scrollTop > lastTop && distanceToBottom() <= NEAR_PX) isFollowing = true;
  lastTop = scroller.scrollTop;
  toLatest.hidden = isFollowing || distanceToBottom() <= NEAR_PX;
}

export function follow() {
  isFollowing = true;
  settle();
}

/** Make a change, and keep the reader's place even if it puts something above `anchor`. */
export function keepingPlace(anchor, change) {
  noticeScrolling();
  const top = anchor?.offsetTop;
  change();
  if (!isFollowing && anchor?.isConnected && anchor.offsetTop !== top) scroller.scrollTop += anchor.offsetTop - top;
  settle();
}

scroller.addEventListener("scroll", noticeScrolling, { passive: true });
// Unfolding something is reading it, so the thread must not jump to the end of what unfolds.
scroller.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-part=unfold], [data-part=earlier]")) return;
  isFollowing = distanceToBottom() < 2;
  settle();
});
toLatest.addEventListener("click", follow);
new ResizeObserver(settle).observe(scroller);

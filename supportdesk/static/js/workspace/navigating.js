// Moving between conversations, and between the box and the thread, by keyboard.

import { isComposing } from "../keys.js";
import { unread } from "./attention.js";
import { declare } from "./commands.js";
import { byId } from "./dom.js";
import { isShowingArchived, listedKeys, switchList } from "./list.js";
import { NEW } from "./outbox.js";
import { open, openKey } from "./router.js";

const [box, thread] = [byId("question"), byId("thread")];

/** Outside the box the focus stays outside it, so that the next key is a shortcut too. */
function go(key) {
  if (!key) return;
  const wasWriting = document.activeElement === box;
  open(key);
  if (!wasWriting) thread.focus();
}

const step = (by) => go(listedKeys()[listedKeys().indexOf(openKey) + by]);

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || isComposing(event)) return;
  const isLeaving = event.key === "Escape" && event.target.matches("#question, #thread input");
  const isReturning = event.key === "Enter" && event.target.matches("#thread, main, body");
  if (!isLeaving && !isReturning) return;
  event.preventDefault();
  (isLeaving ? thread : box).focus();
});

declare("go", () => [
  { id: "new", label: gettext("New conversation"), icon: "square-pen", keys: ["N"], run: () => open(NEW) },
  { id: "next", label: gettext("Next conversation"), icon: "arrow-down", keys: ["J", "Alt ArrowDown"], repeats: true, run: () => step(1) },
  { id: "previous", label: gettext("Previous conversation"), icon: "arrow-up", keys: ["K", "Alt ArrowUp"], repeats: true, run: () => step(-1) },
  { id: "ready", label: gettext("Next that is ready"), icon: "inbox", keys: ["U"], when: () => unread.size, run: () => go([...unread.keys()][0]) },
  {
    id: "archived",
    label: isShowingArchived ? gettext("Show open conversations") : gettext("Show archived conversations"),
    icon: "archive",
    keys: ["V"],
    run: switchList,
  },
]);

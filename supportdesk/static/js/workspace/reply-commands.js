// Shortcuts for the buttons of a reply: the one that holds the focus, or else the last.

import { declare } from "./commands.js";
import { byId } from "./dom.js";

function pressing(selector, within = () => document.activeElement.closest(".turn") ?? byId("turns").lastElementChild) {
  const button = () => [...(within()?.querySelectorAll(selector) ?? [])].find((each) => each.checkVisibility());
  return { when: button, run: () => button()?.click() };
}

const everywhere = () => byId("main");

declare("reply", [
  { id: "copy", label: gettext("Copy the draft or reply"), icon: "copy", keys: ["C"], ...pressing("[data-part=copyDraft], [data-part=copy]") },
  { id: "sources", label: gettext("Show the sources"), icon: "book-open", keys: ["S"], ...pressing("[data-source]") },
  { id: "stop", label: gettext("Stop the reply"), icon: "square", keys: ["X"], ...pressing("#stop, [data-part=cancel]", everywhere) },
  { id: "retry", label: gettext("Retry"), icon: "rotate-ccw", keys: ["Shift R"], ...pressing("[data-part=retry]") },
  { id: "edit", label: gettext("Edit the last question"), icon: "pencil", keys: ["E"], ...pressing("[data-part=edit]", () => byId("turns").lastElementChild) },
  { id: "up", label: gettext("Thumbs up"), icon: "thumbs-up", keys: ["+", "="], ...pressing("[data-part=up]") },
  { id: "down", label: gettext("Thumbs down"), icon: "thumbs-down", keys: ["-"], ...pressing("[data-part=down]") },
  { id: "review", label: gettext("Send the question for review"), icon: "flag", keys: ["Shift M"], ...pressing("[data-part=askForArticle]") },
]);
declare("go", [{ id: "offer", label: gettext("Undo, or follow the last notice"), icon: "rotate-ccw", keys: ["Z"], ...pressing("[data-part=offer]", () => byId("toasts")) }]);

// The passages behind a reply, beside the thread, as they were when the assistant read them.

import { isComposing } from "../keys.js";
import { call, problemOf } from "./api.js";
import { byId, fromTemplate, partsOf, setText } from "./dom.js";
import { on } from "./events.js";
import { markdownIn } from "./markdown.js";

const panel = byId("sources");
const parts = partsOf(panel);
const thread = byId("thread");
let shown = null; // {turn, opener}

function cardFor({ number, title, url, text }, isChosen, isLoaded) {
  const card = fromTemplate("source-template");
  card.root.ariaCurrent = isChosen ? "true" : null;
  card.number.textContent = number ?? "";
  card.title.textContent = title;
  card.link.hidden = !url;
  if (url) Object.assign(card.link, { href: url, textContent: url });
  if (text) markdownIn(card.text)(text);
  else if (!number) card.remark.textContent = gettext("The assistant cited this from its own knowledge.");
  else if (isLoaded) card.remark.textContent = gettext("This passage is no longer stored.");
  return card.root;
}

function draw(sources, chosen, isLoaded) {
  parts.list.replaceChildren(...sources.map((source, index) => cardFor(source, index === chosen, isLoaded)));
  parts.list.children[chosen]?.scrollIntoView({ block: "nearest" });
}

export async function showSources(turn, chosen, opener) {
  const isLoaded = shown?.turn === turn && shown.sources;
  const mine = (shown = { turn, opener, sources: isLoaded });
  panel.hidden = false;
  setText(parts.status, "");
  draw(mine.sources || turn.sources, chosen, Boolean(isLoaded));
  parts.list.focus();
  if (isLoaded) return;
  const answer = await call(`/turns/${turn.id}/sources`);
  if (shown !== mine) return;
  setText(parts.status, problemOf(answer));
  if (answer.ok) draw((mine.sources = answer.body.results), chosen, true);
}

function close() {
  if (!shown) return;
  const hadFocus = panel.contains(document.activeElement);
  const { opener } = shown;
  shown = null;
  panel.hidden = true;
  parts.list.replaceChildren();
  if (hadFocus) (opener?.isConnected && opener.checkVisibility() ? opener : thread).focus({ preventScroll: true });
}

parts.close.addEventListener("click", close);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && !isComposing(event) && !event.target.closest("#composer, dialog, .menu")) close();
});
on("open", (key) => key === shown?.turn.key || close());
on("erased", (key) => key === shown?.turn.key && close());
on("locked", close);

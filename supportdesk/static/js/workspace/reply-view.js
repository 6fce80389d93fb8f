// Draws a reply: its Markdown, its drafts for the customer, its citations and the row of its sources.

import { markCitations } from "./citations.js";
import { customerDraft } from "./customer-draft.js";
import { fromTemplate } from "./dom.js";
import { markdownIn } from "./markdown.js";

function decorated(block, sources) {
  markCitations(block, sources);
  for (const section of block.querySelectorAll("section")) section.replaceWith(customerDraft(section));
  return block.matches("section") ? customerDraft(block) : block;
}

/** Returns a function that shows a turn's reply in the container. */
export function replyIn(container) {
  let show;
  let numbered;
  return ({ reply = "", sources = [] }) => {
    const now = JSON.stringify(sources.filter(({ number }) => number));
    if (now !== numbered) {
      container.replaceChildren();
      [show, numbered] = [markdownIn(container, (block) => decorated(block, sources)), now];
    }
    show(reply);
  };
}

function chipFor({ number, title }, index) {
  const chip = fromTemplate("source-chip-template");
  chip.root.dataset.source = index;
  chip.number.textContent = number ?? "";
  chip.title.textContent = title;
  return chip.root;
}

/** Those that the reply cites, and the assistant's own. Passages that it only read are one click further. */
export function sourceChips(reply, sources) {
  const cited = new Set([...reply.querySelectorAll(".cite")].map((mark) => Number(mark.dataset.source)));
  const chips = sources.flatMap((source, index) => (cited.has(index) || !source.number ? [chipFor(source, index)] : []));
  if (chips.length || !sources.length) return chips;
  const title = ngettext("%s passage read, not cited", "%s passages read, none cited", sources.length);
  const chip = chipFor({ title: interpolate(title, [sources.length]) }, 0);
  chip.classList.add("uncited");
  return [chip];
}

// What stands above the thread: the ticket, the menu, and how the conversation came here or left.

import { commandsIn, isAvailable } from "./commands.js";
import { conversations } from "./conversations.js";
import { byId, partsOf, setText } from "./dom.js";
import { on } from "./events.js";
import { NEW } from "./outbox.js";
import { choiceRow } from "./picker.js";
import { openKey } from "./router.js";

const menu = byId("menu");
const parts = { ...partsOf(byId("context")), ...partsOf(byId("ticket")) };

function draw() {
  const { ticket, ticket_url, archived, handed_over, handed_to } = conversations.get(openKey) ?? {};
  byId("menu-button").hidden = !conversations.has(openKey);
  parts.link.hidden = !ticket_url;
  parts.link.href = ticket_url ?? "";
  parts.set.hidden = Boolean(ticket_url) || !(conversations.has(openKey) || openKey === NEW);
  parts.set.classList.toggle("unset", !ticket);
  setText(parts.linked, ticket ? `#${ticket}` : "");
  setText(parts.reference, ticket ? `#${ticket}` : gettext("Add a ticket"));

  parts.received.hidden = !handed_over;
  const giver = handed_over && (handed_over.from ?? gettext("a former colleague"));
  setText(parts.giver, giver ? interpolate(gettext("Handed over by %s"), [giver]) : "");
  setText(parts.note, handed_over?.note ?? "");
  parts.note.hidden = !handed_over?.note;
  parts.archived.hidden = !archived;
  const handedOn = handed_to && interpolate(gettext("Archived. You handed this over to %s."), [handed_to]);
  setText(parts.why, handedOn || gettext("Archived. A new question brings it back."));
}

menu.addEventListener("beforetoggle", ({ newState }) => {
  if (newState !== "open") return;
  const rows = commandsIn("conversation").filter(isAvailable).map((command) => {
    const row = choiceRow(command, "menu-item-template");
    row.dataset.command = command.id;
    return row;
  });
  rows[0].autofocus = true;
  menu.replaceChildren(...rows);
});
menu.addEventListener("keydown", (event) => {
  const { nextElementSibling, previousElementSibling } = event.target;
  const next = { ArrowDown: nextElementSibling ?? menu.firstChild, ArrowUp: previousElementSibling ?? menu.lastChild }[event.key];
  if (next) event.preventDefault();
  next?.focus();
});
on("open list", draw);
on("open erased locked", () => menu.togglePopover(false));

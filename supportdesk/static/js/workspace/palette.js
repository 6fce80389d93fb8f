// One box that finds commands, conversations and tickets.

import { problemOf } from "./api.js";
import { GROUPS, available, declare } from "./commands.js";
import { config } from "./config.js";
import { conversations, nameOf, remember } from "./conversations.js";
import { byId, partsOf, setText } from "./dom.js";
import { on } from "./events.js";
import { whenText } from "./list.js";
import { Picker, matches } from "./picker.js";
import { open } from "./router.js";
import { searching } from "./searching.js";

const KNOWN_SHOWN = 8;
const TICKET = /^#?([\w-]{0,20}\d[\w-]{0,20})$/;

const dialog = byId("palette");
const { field, status } = partsOf(dialog);
const search = searching("/conversations");
const picker = new Picker(field, byId("palette-list"), ({ run, staysOpen }) => {
  if (!staysOpen) dialog.close();
  run();
});
let commands = [];

function itemFor(conversation, snippet) {
  const { key, title, ticket, archived, askedAt } = conversation;
  const detail = [title && ticket && `#${ticket}`, archived && gettext("Archived"), whenText(askedAt)].filter(Boolean).join(" · ");
  const icon = archived ? "archive" : "message-square";
  return { id: key, label: nameOf(conversation), detail, snippet, icon, group: gettext("Conversations"), run: () => open(key) };
}

function knownItems(words) {
  const known = [...conversations.values()].filter((each) => !each.isDoubted && matches(`${each.title} #${each.ticket ?? ""}`, words));
  return known.sort((one, other) => other.askedAt - one.askedAt).slice(0, KNOWN_SHOWN).map((each) => itemFor(each));
}

function ticketItems(words, found) {
  const ticket = words.match(TICKET)?.[1];
  if (!ticket || found.some(({ id }) => conversations.get(id)?.ticket === ticket)) return [];
  const label = interpolate(gettext("Start a conversation for ticket %s"), [ticket]);
  return [{ id: "ticket", label, icon: "ticket", group: GROUPS.go, run: () => location.assign(`${config.home}ticket/${ticket}`) }];
}

/** Results only ever join at the end, so that nothing moves under the member's choice. */
async function addResults(words, shown, before) {
  const answer = await search({ q: words, before });
  if (!answer || words !== field.value.trim() || !dialog.open) return;
  const { results = [], before: next } = answer.ok ? answer.body : {};
  for (const each of results) remember(each, answer.since);
  const found = results.filter(({ id }) => conversations.has(String(id))).map(({ id, snippet }) => itemFor(conversations.get(String(id)), snippet));
  const items = [...shown, ...found.filter(({ id }) => !shown.some((item) => item.id === id))];
  const more = { id: items.at(-1)?.id, label: gettext("Show more"), icon: "ellipsis", group: gettext("Conversations"), staysOpen: true };
  more.run = () => addResults(words, items, next);
  const all = [...items, ...(next ? [more] : []), ...ticketItems(words, items)];
  picker.show(all, { keepPlace: true });
  picker.settled = null;
  setText(status, problemOf(answer) || (all.length ? "" : gettext("Nothing found. Try fewer words, or a ticket number.")));
}

function draw() {
  const words = field.value.trim();
  const items = [...commands.filter(({ label }) => matches(label, words)), ...(words || !commands.length ? knownItems(words) : [])];
  picker.show(items);
  setText(status, items.length ? "" : words ? gettext("Searching…") : gettext("Type a word from a conversation, or a ticket number."));
  const results = words ? addResults(words, items) : null;
  picker.settled = items.length ? null : results;
}

function show(withCommands) {
  commands = withCommands ? available().filter(({ id }) => id !== "palette") : [];
  field.value = "";
  field.placeholder = withCommands ? gettext("Type a command, or search your conversations…") : gettext("Search your conversations and tickets…");
  dialog.showModal();
  draw();
}

field.addEventListener("input", draw);
field.addEventListener("keydown", (event) => {
  if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  dialog.close();
});
dialog.addEventListener("close", () => dialog.open || picker.show([]));
on("locked", () => dialog.close());

declare("go", [
  { id: "palette", label: gettext("Command palette"), icon: "command", keys: ["Mod K"], run: () => show(true) },
  { id: "search", label: gettext("Search conversations"), icon: "search", keys: ["F"], run: () => show(false) },
]);

// Renaming a conversation, its ticket, archiving and exporting.

import { call, problemOf } from "./api.js";
import { declare } from "./commands.js";
import { conversations, remember } from "./conversations.js";
import { askToDelete } from "./deleting.js";
import { formDialog } from "./dialogs.js";
import { moveDraft } from "./drafts.js";
import { emit } from "./events.js";
import { askToHandOver } from "./hand-over.js";
import { NEW } from "./outbox.js";
import { open, openKey } from "./router.js";
import { complain, toast } from "./toast.js";
import { turnsIn } from "./turns.js";

const current = () => conversations.get(openKey);
const hasTurns = () => current() && turnsIn(openKey).length;

async function change(key, body) {
  const answer = await call(`/conversations/${key}`, { method: "PATCH", body });
  if (answer.ok) remember(answer.body);
  emit("list");
  return problemOf(answer);
}

async function startFor(ticket) {
  if (!ticket.trim()) return "";
  const answer = await call("/conversations", { method: "POST", body: { ticket } });
  if (!answer.ok) return problemOf(answer);
  remember(answer.body);
  moveDraft(NEW, String(answer.body.id));
  ticketDialog.dialog.close();
  open(String(answer.body.id));
}

const renameDialog = formDialog("rename-dialog", ({ line }, key) => change(key, { title: line.value }));
const ticketDialog = formDialog("ticket-dialog", ({ line }, key) => (key === NEW ? startFor(line.value) : change(key, { ticket: line.value })));

function askFor({ show, fields }, value = "") {
  show(openKey);
  fields.line.value = value;
  fields.line.select();
}

async function setArchived(key, archived) {
  const problem = await change(key, { archived });
  if (problem) return complain(problem);
  if (!archived) {
    open(key);
    return toast(gettext("Conversation restored"));
  }
  if (key === openKey) open(NEW);
  toast(gettext("Conversation archived"), { offer: { label: gettext("Undo"), run: () => setArchived(key, false) } });
}

async function download() {
  const answer = await call(`/conversations/${openKey}/export`, { as: "blob" });
  if (!answer.ok) return complain(problemOf(answer));
  const name = answer.headers.get("Content-Disposition").match(/filename="(.+)"/)?.[1] ?? "conversation.md";
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(answer.body), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

declare("conversation", () => [
  { id: "rename", label: gettext("Rename"), icon: "pencil", keys: ["R"], when: current, run: () => askFor(renameDialog, current().title) },
  {
    id: "set-ticket",
    label: current()?.ticket ? gettext("Change the ticket") : gettext("Add a ticket"),
    icon: "ticket",
    keys: ["T"],
    when: () => current() || openKey === NEW,
    run: () => askFor(ticketDialog, current()?.ticket),
  },
  {
    id: "helpdesk",
    label: gettext("Open the ticket in the helpdesk"),
    icon: "external-link",
    keys: ["O"],
    when: () => current()?.ticket_url,
    run: () => window.open(current().ticket_url, "_blank", "noopener,noreferrer"),
  },
  { id: "hand-over", label: gettext("Hand over to a colleague"), icon: "forward", keys: ["H"], when: current, run: askToHandOver },
  { id: "export", label: gettext("Export as Markdown"), icon: "download", when: hasTurns, run: download },
  {
    id: "archive",
    label: current()?.archived ? gettext("Restore from the archive") : gettext("Archive"),
    icon: current()?.archived ? "archive-restore" : "archive",
    keys: ["Shift A"],
    when: current,
    run: () => setArchived(openKey, !current().archived),
  },
  { id: "delete", label: gettext("Delete conversation"), icon: "trash", keys: ["Shift D"], when: current, run: askToDelete },
]);

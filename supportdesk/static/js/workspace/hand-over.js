// Gives a colleague a copy of the open conversation, with a note.

import { call, problemOf } from "./api.js";
import { remember } from "./conversations.js";
import { formDialog } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { emit } from "./events.js";
import { NEW, unsentIn } from "./outbox.js";
import { Picker } from "./picker.js";
import { open, openKey } from "./router.js";
import { searching } from "./searching.js";
import { toast } from "./toast.js";

const search = searching("/colleagues");
let chosen = null;

const { dialog, fields, show, status } = formDialog("hand-over-dialog", async ({ note }, key) => {
  if (!chosen) return gettext("Choose a colleague from the list.");
  if (unsentIn(key).length) return gettext("A question has not been sent yet. Hand over once it is answered.");
  const answer = await call(`/conversations/${key}/hand-over`, { method: "POST", body: { to: chosen.id, note: note.value } });
  if (!answer.ok) return problemOf(answer);
  remember(answer.body);
  emit("list");
  dialog.close();
  if (key === openKey) open(NEW);
  toast(interpolate(gettext("Handed over to %s. Your copy is archived."), [answer.body.handed_to]));
});

const picker = new Picker(fields.colleague, byId("colleagues"), (colleague) => {
  chosen = colleague;
  fields.colleague.value = colleague.label;
  picker.show([]);
  fields.note.focus();
});

async function find() {
  chosen = null;
  const answer = await search({ q: fields.colleague.value.trim() });
  if (!answer || chosen) return;
  const found = answer.ok ? answer.body.results : [];
  picker.show(found.map(({ id, email, team }) => ({ id, label: email, detail: team ?? "", icon: "user" })));
  picker.settled = null;
  setText(status, problemOf(answer) || (found.length ? "" : gettext("No colleague's email address contains that.")));
}

fields.colleague.addEventListener("input", () => (picker.settled = find()));

export function askToHandOver() {
  show(openKey);
  picker.settled = find();
}

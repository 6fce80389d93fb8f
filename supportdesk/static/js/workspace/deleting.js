// Deleting a conversation, and what goes with it from this browser.

import { call, problemOf } from "./api.js";
import { conversations, erase, isErased, nameOf } from "./conversations.js";
import { formDialog } from "./dialogs.js";
import { draftKeys, keepDraft } from "./drafts.js";
import { on } from "./events.js";
import { NEW, withdraw } from "./outbox.js";
import { open, openKey } from "./router.js";
import { toast } from "./toast.js";

const confirmation = formDialog("delete-dialog", async (_, key) => {
  const answer = await call(`/conversations/${key}`, { method: "DELETE" });
  if (!answer.ok && answer.status !== 404) return problemOf(answer);
  confirmation.dialog.close();
  withdraw(key); // or a question that is still waiting would come back as a draft
  erase(key);
  if (key === openKey) open(NEW);
  toast(gettext("Conversation deleted"));
});

export function askToDelete() {
  confirmation.name.textContent = nameOf(conversations.get(openKey));
  confirmation.show(openKey);
}

confirmation.dialog.addEventListener("close", () => confirmation.dialog.open || confirmation.name.replaceChildren());
on("locked", () => confirmation.dialog.close());

// Words that are being typed are never taken from under the member's hands.
on("erased open", () => {
  for (const key of draftKeys()) if (isErased(key) && key !== openKey) keepDraft(key, "");
});

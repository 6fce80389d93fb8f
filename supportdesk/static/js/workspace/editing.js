// Editing the last question. It takes over the box, and the draft that was there is set aside until it is done.

import { draftOf, keepDraft } from "./drafts.js";
import { emit, on } from "./events.js";
import * as saved from "./saved.js";
import { typedIn } from "./turns.js";

const KIND = "edit:";

/** {turn, action, aside}, or null. `action` is the name of the one that the question ran. */
export const editIn = (key) => saved.read(KIND + key);

export function startEdit(turn) {
  if (editIn(turn.key)?.turn !== turn.id) {
    const aside = editIn(turn.key)?.aside ?? draftOf(turn.key).text;
    saved.write(KIND + turn.key, { turn: turn.id, action: turn.action?.name, aside });
    keepDraft(turn.key, typedIn(turn));
  }
  emit("draft", turn.key);
  emit("edit");
}

/** Leaves the draft as it was before any edit began: empty, if none did. */
export function endEdit(key) {
  const aside = editIn(key)?.aside ?? "";
  saved.remove(KIND + key);
  keepDraft(key, aside);
}

on("erased", (key) => saved.remove(KIND + key));
saved.onChangeInOtherTab(KIND, (key) => emit("draft", key));

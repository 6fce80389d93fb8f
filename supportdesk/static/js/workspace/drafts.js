// A draft for each conversation, as {text, problem}. The problem says why the text came back unsent.

import { emit } from "./events.js";
import * as saved from "./saved.js";

const KIND = "draft:";

export const draftOf = (key) => saved.read(KIND + key) ?? { text: "" };
export const draftKeys = () => saved.namesUnder(KIND);

export function keepDraft(key, text, problem) {
  if (text) saved.write(KIND + key, { text, problem });
  else saved.remove(KIND + key);
}

/** Add to a draft, keeping whatever was typed there meanwhile. */
export function addToDraft(key, text, problem) {
  const draft = draftOf(key);
  const isThere = `\n\n${draft.text}\n\n`.includes(`\n\n${text}\n\n`); // another tab may have done the same
  keepDraft(key, isThere ? draft.text : [draft.text, text].filter(Boolean).join("\n\n"), problem ?? draft.problem);
  emit("draft", key);
}

export function moveDraft(from, to) {
  const { text, problem } = draftOf(from);
  keepDraft(from, "");
  if (text) addToDraft(to, text, problem);
}

saved.onChangeInOtherTab(KIND, (key) => emit("draft", key));

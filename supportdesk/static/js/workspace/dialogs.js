// Dialogs that hold a form. One stays open, with what was typed, until the server has agreed.

import { isComposing } from "../keys.js";
import { byId, partsOf } from "./dom.js";

/** `submit(fields, subject)` resolves to a problem to show, or to nothing. `show(subject)` opens a blank form. */
export function formDialog(id, submit) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  const parts = partsOf(dialog);
  let subject;
  let isBusy = false;

  function showProblem(problem) {
    parts.problem.textContent = problem ?? "";
    parts.problem.parentElement.hidden = !problem;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    const problem = await submit(form.elements, subject);
    isBusy = false;
    showProblem(problem);
    if (!problem) dialog.close();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || isComposing(event)) return;
    event.preventDefault();
    form.requestSubmit();
  });

  function show(about) {
    subject = about;
    form.reset();
    showProblem("");
    dialog.showModal();
  }
  return { ...parts, dialog, fields: form.elements, show };
}

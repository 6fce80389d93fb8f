// Behaviour that any page gets from attributes: data-opens="dialog-id", data-closes and data-copies="element-id".

import "./owner.js";
import { copy } from "./clipboard.js";
import { csrfToken } from "./csrf.js";
import { isComposing } from "./keys.js";

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-opens], [data-closes], [data-copies]");
  if (!button) return;
  const { opens, copies } = button.dataset;
  if (opens) document.getElementById(opens).showModal();
  else if (copies) {
    const source = document.getElementById(copies);
    copy(button, source.value ?? source.textContent);
  } else button.closest("dialog").close();
});

// Signing in again in another tab changes the CSRF token, and would break the forms of this one.
document.addEventListener("submit", ({ target }) => {
  const token = csrfToken();
  const field = target.elements.csrfmiddlewaretoken;
  if (token && field) field.value = token;
});

// The Enter that confirms a composition must not submit a form, nor the Escape that drops one close a dialog.
document.addEventListener("keydown", (event) => {
  const wouldAct = event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"));
  if (wouldAct && isComposing(event)) event.preventDefault();
});

import { copy } from "../clipboard.js";

for (const button of document.querySelectorAll(".handover button")) {
  button.addEventListener("click", () => copy(button, button.previousElementSibling.value));
}

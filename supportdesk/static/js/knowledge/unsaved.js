// Asks before leaving a form that holds unsaved text.

const form = document.querySelector("[data-unsaved]");
form.addEventListener("input", () => (form.dataset.unsaved = "yes"));
form.addEventListener("submit", () => (form.dataset.unsaved = ""));
addEventListener("beforeunload", (event) => {
  if (form.dataset.unsaved) event.preventDefault();
});

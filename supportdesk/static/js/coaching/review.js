// Shows a shared reply and its passages as their member saw them, and not as Markdown.

import { markdownIn } from "../workspace/markdown.js";

for (const container of document.querySelectorAll("[data-markdown]")) {
  const text = container.textContent;
  container.replaceChildren();
  container.classList.add("prose");
  markdownIn(container)(text);
}

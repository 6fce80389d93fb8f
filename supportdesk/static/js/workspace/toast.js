// One line above the composer that says what has just happened. Screen readers hear it too.

import { byId, fromTemplate } from "./dom.js";

const [SHOWN_MS, LONGER_MS] = [4_000, 10_000];
const container = byId("toasts");
let timer;

function hideIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => (container.matches(":hover, :focus-within") ? hideIn(delay) : container.replaceChildren()), delay);
}

/** `offer` is a button, as {label, run}. */
export function toast(text, { tone = "", offer } = {}) {
  const parts = fromTemplate("toast-template");
  parts.root.className += ` ${tone}`;
  parts.text.textContent = text;
  parts.offer.hidden = !offer;
  parts.offer.textContent = offer?.label ?? "";
  parts.offer.onclick = () => {
    container.replaceChildren();
    offer.run();
  };
  container.replaceChildren(parts.root);
  hideIn(tone || offer ? LONGER_MS : SHOWN_MS);
}

export const complain = (problem) => problem && toast(problem, { tone: "bad" });

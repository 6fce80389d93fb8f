const SAY_SO_MS = 1500;

// The copy event also works on a desk that is served over plain HTTP, where navigator.clipboard is missing.
function write(text, html) {
  const fill = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", text);
    if (html) event.clipboardData.setData("text/html", html);
  };
  document.addEventListener("copy", fill);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return done;
}

/** Copy, and say for a moment on the button (or in its span) whether that worked. */
export function copy(button, text, html) {
  const label = button.querySelector("span") ?? button;
  label.dataset.usual ??= label.textContent;
  const done = write(text, html);
  label.textContent = done ? gettext("Copied") : gettext("Could not copy");
  setTimeout(() => (label.textContent = label.dataset.usual), SAY_SO_MS);
  return done;
}

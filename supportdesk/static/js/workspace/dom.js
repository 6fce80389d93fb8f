export const byId = (id) => document.getElementById(id);

/** An element, with its [data-part] elements by name. */
export function partsOf(root) {
  const parts = [...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
  return { root, ...Object.fromEntries(parts) };
}

export const fromTemplate = (id) => partsOf(document.importNode(byId(id).content.firstElementChild, true));

export const iconNamed = (name) => byId("icons").content.querySelector(`[data-icon="${name}"] svg`).cloneNode(true);

/** Strings among the children become text, never markup. */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Put the nodes that `replacement(match)` returns in place of each match of a global pattern. Null keeps the match. */
export function replaceInText(root, pattern, replacement, except = "code, a, button") {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((each) => !each.parentElement.closest(except))) {
    const pieces = [];
    let from = 0;
    for (const match of text.data.matchAll(pattern)) {
      const nodes = replacement(match);
      if (!nodes) continue;
      pieces.push(text.data.slice(from, match.index), ...nodes);
      from = match.index + match[0].length;
    }
    if (pieces.length) text.replaceWith(...pieces, text.data.slice(from));
  }
}

/** Leaves unchanged text alone, so that a selection in it survives. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Make these the parent's children, touching only those that are out of place. */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Many calls make one, in the next frame. Work that proves slow runs less often, which leaves room for typing. */
export function paced(work) {
  let isDue = false;
  let restUntil = 0;
  const run = () => {
    const start = performance.now();
    if (start < restUntil) return requestAnimationFrame(run);
    isDue = false;
    work();
    restUntil = start + 4 * (performance.now() - start);
  };
  return () => {
    if (!isDue) requestAnimationFrame(run);
    isDue = true;
  };
}

/** A button that loads another page, and presses itself when it scrolls into view. */
export function loadsMore(button, load) {
  button.addEventListener("click", load);
  new IntersectionObserver((entries) => entries.at(-1).isIntersecting && load()).observe(button);
}

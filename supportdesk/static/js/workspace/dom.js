export const byId = (id) => document.getElementById(id);

/** A copy of a <template>, with its [data-part] elements by name. */
export function fromTemplate(id) {
  const root = byId(id).content.firstElementChild.cloneNode(true);
  const parts = [...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
  return { root, ...Object.fromEntries(parts) };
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

/** Safari ends a composition before its Enter arrives, and marks that key only with code 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

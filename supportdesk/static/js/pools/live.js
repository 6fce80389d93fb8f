// Keeps a pool's live view current. It changes only what differs, so focus, selection and open details survive.

const view = document.querySelector("[data-live]");
const stale = document.getElementById("stale");
const EVERY_MS = 1000;
const PATIENCE_MS = 10_000;

function patch(shown, fresh) {
  if (shown.nodeName !== fresh.nodeName || shown.id !== fresh.id) return shown.replaceWith(fresh);
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  patchChildren(shown, fresh);
}

function patchChildren(shown, fresh) {
  const [old, wanted] = [[...shown.childNodes], [...fresh.childNodes]];
  wanted.forEach((node, place) => (old[place] ? patch(old[place], node) : shown.append(node)));
  old.slice(wanted.length).forEach((node) => node.remove());
}

async function refresh() {
  // A redirect leads to the sign-in page.
  const options = { redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(view.dataset.live + location.search, options);
  if (!response.ok) throw new Error(response.status);
  const fresh = document.createElement("template");
  fresh.innerHTML = await response.text();
  patchChildren(view, fresh.content);
}

while (true) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  if (!document.hidden) stale.hidden = await refresh().then(() => true, () => false);
}

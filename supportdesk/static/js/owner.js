// What this browser stores belongs to one person. It goes when they sign out, or when someone else signs in.

const PREFIX = "desk:";
const OWNER = `${PREFIX}owner`;
const { user, signedOut } = document.documentElement.dataset;

/** Null where the browser forbids storage. */
export const storage = (() => {
  try {
    return window.localStorage;
  } catch {
    return null;
  }
})();

let claimed = false;

export const memberPrefix = (member) => `${PREFIX}${user}:${member}:`;

/** False once this tab's person has signed out or been replaced, in any tab. */
export const stillOwner = () => !claimed || storage.getItem(OWNER) === user;

export function wipe() {
  for (const key of Object.keys(storage ?? {})) if (key.startsWith(PREFIX)) storage.removeItem(key);
}

function claim() {
  if (storage.getItem(OWNER) !== user) wipe();
  try {
    storage.setItem(OWNER, user);
    claimed = true;
  } catch {
    // Storage is full. Whoever needs it says so when their own write fails.
  }
}

function leave() {
  document.body.replaceChildren();
  document.title = "";
  location.replace("/");
}

if (signedOut !== undefined) wipe();
else if (user && storage) claim();

addEventListener("storage", () => stillOwner() || leave());
addEventListener("pageshow", (event) => {
  if (!event.persisted || !user) return;
  document.body.replaceChildren(); // Back has restored a page from memory, and the server must say who may see it
  location.reload();
});

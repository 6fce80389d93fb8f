// What this browser stores belongs to one person. It goes when they sign out, or when someone else signs in.

const PREFIX = "desk:";
const OWNER = `${PREFIX}owner`;
const { user, signedOut } = document.documentElement.dataset;
const tabs = new BroadcastChannel(OWNER); // reaches the other tabs even when storage is full or forbidden

/** Null where the browser forbids storage. */
export const storage = (() => {
  try {
    return window.localStorage;
  } catch {
    return null;
  }
})();

let claimed = false;
let left = false;

export const memberPrefix = (member) => `${PREFIX}${user}:${member}:`;

/** False once this tab's person has signed out or been replaced, in any tab. */
export const stillOwner = () => !left && (!claimed || storage.getItem(OWNER) === user);

function handOverTo(person) {
  for (const key of Object.keys(storage ?? {})) {
    const isTheirs = person && (key === OWNER || key.startsWith(`${PREFIX}${person}:`));
    if (key.startsWith(PREFIX) && !isTheirs) storage.removeItem(key);
  }
  tabs.postMessage(person);
}

function leave() {
  if (left) return;
  left = true;
  document.body.hidden = true;
  document.title = "";
  location.replace("/");
}

if (signedOut !== undefined) handOverTo("");
else if (user) {
  handOverTo(user);
  try {
    storage.setItem(OWNER, user);
    claimed = true;
  } catch {
    // Storage is full or forbidden. Whoever needs it says so when their own write fails.
  }
  tabs.onmessage = ({ data }) => data === user || leave();
  addEventListener("storage", () => stillOwner() || leave());
  // Back can restore a page from memory. Only the server may decide who sees it again.
  addEventListener("pagehide", ({ persisted }) => persisted && (document.body.hidden = true));
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

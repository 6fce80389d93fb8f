import { query } from "./api.js";

const PAUSE_MS = 120;

/** Returns a function that asks once typing pauses. It resolves to null if it has been called again meanwhile. */
export function searching(path) {
  let latest;
  return async (values) => {
    const mine = (latest = {});
    if (values.q && !values.before) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    const since = performance.now();
    const answer = mine === latest && (await query(path, values));
    return mine === latest ? { ...answer, since } : null;
  };
}

import { csrfToken } from "../csrf.js";
import { config } from "./config.js";

const PATIENCE_MS = 15_000;

/** Resolves to {status, body}, and never rejects: status 0 means that no answer came. */
export async function call(path, { method = "GET", body } = {}) {
  const headers = { "X-Tenant": config.tenant, "X-Member": config.member, "X-CSRFToken": csrfToken() };
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    // no-store keeps conversations out of the browser's disk cache, which outlives a sign-out.
    const response = await fetch(`/api/v1${path}`, { method, headers, body: JSON.stringify(body), signal, cache: "no-store" });
    return { status: response.status, body: await response.json() };
  } catch {
    return { status: 0, body: null };
  }
}

export const paged = (path, before) => call(before ? `${path}?${new URLSearchParams({ before })}` : path);

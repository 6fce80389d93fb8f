import { csrfToken } from "../csrf.js";
import { config } from "./config.js";

const PATIENCE_MS = 15_000;

/** Resolves to {status, ok, body, headers}, and never rejects: status 0 means that no answer came. */
export async function call(path, { method = "GET", body, as = "json" } = {}) {
  const headers = { "X-Tenant": config.tenant, "X-Member": config.member, "X-CSRFToken": csrfToken() };
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    // no-store keeps conversations out of the browser's disk cache, which outlives a sign-out.
    const response = await fetch(`/api/v1${path}`, { method, headers, body: JSON.stringify(body), signal, cache: "no-store" });
    const { status, ok } = response;
    return { status, ok, headers: response.headers, body: status === 204 ? null : await response[ok ? as : "json"]() };
  } catch {
    return { status: 0, ok: false, body: null };
  }
}

export const query = (path, values) => call(`${path}?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`);

/** What to tell the member about an answer, or "" if it went well. */
export function problemOf({ ok, status, body }) {
  if (ok) return "";
  if (status === 401) return gettext("Your sign-in has ended. Sign in again, then try once more.");
  return body?.error?.message ?? gettext("The desk could not be reached. Try again in a moment.");
}

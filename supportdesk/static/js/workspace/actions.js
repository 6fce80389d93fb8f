// The saved prompts that this member can run: the built-in ones, the tenant's and their own.

import { call } from "./api.js";
import { config } from "./config.js";
import { emit } from "./events.js";

export let actions = config.actions;

export async function refreshActions() {
  const { ok, body } = await call("/actions");
  if (!ok || JSON.stringify(body.results) === JSON.stringify(actions)) return;
  actions = body.results;
  emit("actions");
}

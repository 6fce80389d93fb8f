// Copies a reply or a draft as it should arrive in a ticket, as rich and as plain text.

import { copy } from "../clipboard.js";
import { config } from "./config.js";
import { placeholdersIn } from "./placeholders.js";
import { plainText } from "./plain-text.js";
import { toast } from "./toast.js";
import { listed } from "./wording.js";

const PRIVATE_HOST = /^[^.]+$|\.(localhost|local|internal|intranet|corp|lan|sharepoint\.com)$|^(10|127|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+$/;

/** One that a customer could not open: into this desk, the agents' side of the helpdesk, or a private network. */
export function isInternal({ href, host, hostname, protocol }) {
  if (!protocol.startsWith("http")) return false;
  return host === location.host || PRIVATE_HOST.test(hostname) || Boolean(config.helpdesk && href.startsWith(config.helpdesk));
}

function cleaned(content) {
  const clean = content.cloneNode(true);
  for (const mark of clean.querySelectorAll(".cite")) mark.remove();
  for (const link of clean.querySelectorAll(".internal")) link.replaceWith(...(/^\S+:\/\/\S+$/.test(link.textContent) ? [] : link.childNodes));
  for (const mark of clean.querySelectorAll("mark")) mark.replaceWith(...mark.childNodes);
  for (const each of clean.querySelectorAll("*")) for (const name of ["title", "target", "rel", "tabindex"]) each.removeAttribute(name);
  clean.normalize();
  return clean;
}

export function copyReply(button, reply) {
  const clean = cleaned(reply);
  if (copy(button, plainText(clean), clean.innerHTML)) toast(gettext("Reply copied."));
}

export function copyDraft(button, draft) {
  const clean = cleaned(draft);
  const text = plainText(clean);
  if (!copy(button, text, clean.innerHTML)) return;
  const unfilled = placeholdersIn(text);
  const links = draft.querySelectorAll(".internal").length;
  const warnings = [
    unfilled.length && interpolate(gettext("Still to fill in: %s."), [listed(unfilled)]),
    links && interpolate(ngettext("%s internal link was left out.", "%s internal links were left out.", links), [links]),
  ].filter(Boolean);
  toast([gettext("Draft copied."), ...warnings].join(" "), { tone: warnings.length ? "warn" : "" });
}

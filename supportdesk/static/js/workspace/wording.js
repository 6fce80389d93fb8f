// Frames go to all of a member's tabs in English. This words them by their codes, in the page's language.

import { config, locale } from "./config.js";

const { problems, waits } = config.wording;
const KINDS = new Map([
  ["card", gettext("card number")],
  ["IBAN", gettext("IBAN")],
  ["secret", gettext("secret")],
]);
const REFUSALS = {
  too_many_turns: gettext("You have too many questions under way. Wait for one to finish, or stop one."),
  queue_full: gettext("Too many questions are waiting for the assistant. Try again in a moment."),
  not_replaceable: gettext("That question was answered again, or later replies build on it. Ask it as a new question."),
  not_found: gettext("That conversation no longer exists."),
  unknown_action: gettext("That action no longer exists."),
  too_long: gettext("The question is too long. Shorten it and send it again."),
  empty: gettext("Type a question first."),
};

export const listed = (words) => new Intl.ListFormat(locale).format(words);
export const problemText = (problem) => (problem ? (problems[problem.code]?.replace("{detail}", () => problem.detail) ?? problem.message) : "");
export const waitText = ({ reason, message }) => waits[reason] ?? message;
export const refusalText = ({ code, message }) => REFUSALS[code] ?? message;

/** A tenant's own kinds keep the names that its admins gave them. */
export function maskedText({ masked = [] }) {
  const kinds = masked.map((kind) => KINDS.get(kind) ?? kind);
  return kinds.length ? interpolate(gettext("Masked before it was stored or sent: %s"), [listed(kinds)]) : "";
}

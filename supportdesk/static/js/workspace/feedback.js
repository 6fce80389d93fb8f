// Ratings, and questions that are sent to the admins for review.

import { call, problemOf } from "./api.js";
import { formDialog } from "./dialogs.js";
import { complain, toast } from "./toast.js";
import { accept, turnById } from "./turns.js";

async function tell(path, method, body, thanks) {
  const answer = await call(path, { method, body });
  if (!answer.ok) return problemOf(answer);
  if (turnById(answer.body.id)) accept(answer.body, { since: performance.now() });
  toast(thanks);
}

const rate = (id, rating, thanks, reason = "") => tell(`/turns/${id}/rating`, "PUT", { rating, reason }, thanks);
const takeBack = (id) => rate(id, null, gettext("Rating taken back")).then(complain);

const reasonDialog = formDialog("thumbs-down-dialog", ({ kind, reason }, id) =>
  rate(id, "down", gettext("Shared with your admins"), [kind.value, reason.value.trim()].filter(Boolean).join(": ")),
);

export const thumbsUp = ({ id, rating }) => (rating === "up" ? takeBack(id) : rate(id, "up", gettext("Rated as helpful")).then(complain));
export const thumbsDown = ({ id, rating }) => (rating === "down" ? takeBack(id) : reasonDialog.show(id));
export const askForArticle = ({ id }) => tell(`/turns/${id}/review`, "POST", undefined, gettext("Shared with your admins")).then(complain);

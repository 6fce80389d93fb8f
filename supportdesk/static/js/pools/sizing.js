// Fills in the number of sessions as a head count, or the members per session, are typed.

const block = document.querySelector("[data-sizes]");
const fields = block?.closest("form").elements;
let latest;
let typedByHand = false;

async function suggest() {
  const asked = (latest = new URLSearchParams({
    head_count: fields.head_count.value,
    users_per_session: fields.users_per_session.value,
  }));
  if (![fields.head_count, fields.users_per_session].every((field) => field.value && field.validity.valid)) return;
  typedByHand = false;
  fields.max_sessions.value = ""; // sent empty, it is sized from the head count by the server
  const answer = await fetch(`${block.dataset.sizes}?${asked}`).then((response) => response.json()).catch(() => ({}));
  if (asked !== latest || !answer.sessions || fields.max_sessions.value) return;
  fields.max_sessions.value = Math.max(1, Math.min(answer.sessions, block.dataset.room || Infinity));
}

fields?.head_count.addEventListener("input", suggest);
fields?.users_per_session.addEventListener("input", () => typedByHand || suggest());
fields?.max_sessions.addEventListener("input", () => (typedByHand = fields.max_sessions.value !== ""));

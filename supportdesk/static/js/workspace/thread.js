// The open conversation's turns.

import { threadPages } from "./conversations.js";
import { arrange, byId, loadsMore, paced } from "./dom.js";
import { on } from "./events.js";
import { isStored, unsentIn } from "./outbox.js";
import { openKey } from "./router.js";
import { follow, keepingPlace } from "./scrolling.js";
import { TurnView } from "./turn-view.js";
import { turnsIn, unfinishedIn } from "./turns.js";

const VIEWS_KEPT = 600; // beyond those on screen, so that switching back draws nothing again
const container = byId("turns");
const views = new Map(); // by client_id, which a question has before and after it is stored

function viewOf({ client_id }) {
  const view = views.get(client_id) ?? new TurnView();
  views.delete(client_id);
  views.set(client_id, view); // last in the map, so last to be dropped
  return view;
}

/** The browser may skip a turn that is out of sight, but only once it knows its height, or scrolling would jump. */
function skipOnceMeasured(elements) {
  const mark = (isMeasured) => elements.forEach((element) => element.classList.toggle("measured", isMeasured));
  mark(false);
  if (elements.length) requestAnimationFrame(() => requestAnimationFrame(() => mark(true)));
}

function draw() {
  const pages = isStored(openKey) ? threadPages(openKey) : { state: "loaded", oldest: 0 };
  const stored = pages.state === "missing" ? [] : turnsIn(openKey).filter((turn) => turn.id >= pages.oldest);
  const unsent = unsentIn(openKey).filter(({ client_id }) => !stored.some((turn) => turn.client_id === client_id));
  const turns = [...stored, ...unsent.map((question) => ({ ...question, status: "unsent" }))];
  const replaced = new Set(turns.map((turn) => turn.replaces));
  keepingPlace(container.firstElementChild, () => {
    const elements = turns.map((turn, index) => {
      const view = viewOf(turn);
      view.draw(turn, Boolean(turn.replaced || (turn.id && replaced.has(turn.id))), index === turns.length - 1);
      return view.root;
    });
    skipOnceMeasured(elements.filter((element) => !element.isConnected));
    arrange(container, elements);
    byId("older-turns").hidden = !pages.before;
    byId("thread-empty").hidden = pages.state !== "loaded" || turns.length > 0;
    byId("thread-missing").hidden = pages.state !== "missing";
    byId("thread-failed").hidden = pages.state !== "failed";
  });
  for (const id of [...views.keys()].slice(0, -(turns.length + VIEWS_KEPT))) views.delete(id);
}

const drawSoon = paced(draw);
const drawTextSoon = paced(() =>
  keepingPlace(null, () => unfinishedIn(openKey).forEach((turn) => views.get(turn.client_id)?.drawText(turn))),
);

on("turn", (turn) => turn.key === openKey && drawSoon());
on("text", (turn) => turn.key === openKey && drawTextSoon());
on("erased", (key) => views.forEach((view, id) => view.key === key && views.delete(id)));
on("locked", () => {
  views.clear();
  container.replaceChildren();
  follow();
});
on("thread outbox connection", drawSoon);
on("open", (key, moved) => {
  draw();
  if (moved) follow();
});
loadsMore(byId("older-turns"), () => isStored(openKey) && threadPages(openKey).loadOlder());

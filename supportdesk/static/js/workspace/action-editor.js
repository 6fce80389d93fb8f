// A member adds, edits and removes their own actions.

import { actions, refreshActions } from "./actions.js";
import { call, problemOf } from "./api.js";
import { formDialog } from "./dialogs.js";
import { byId, fromTemplate, partsOf } from "./dom.js";
import { on } from "./events.js";

const overview = partsOf(byId("actions-dialog"));

async function save(id, method, body) {
  const answer = await call(id ? `/actions/${id}` : "/actions", { method, body });
  await refreshActions();
  return problemOf(answer);
}

const editor = formDialog("action-dialog", ({ label, prompt, rewrites }, id) =>
  save(id, id ? "PUT" : "POST", { name: label.value, text: prompt.value, is_rewrite: rewrites.checked }),
);
const removal = formDialog("remove-action-dialog", (_, id) => save(id, "DELETE"));

function edit({ id, name = "", text = "", is_rewrite = false } = {}) {
  editor.heading.textContent = id ? gettext("Edit the action") : gettext("New action");
  editor.show(id);
  editor.fields.label.value = name;
  editor.fields.prompt.value = text;
  editor.fields.rewrites.checked = is_rewrite;
}

function rowFor(action) {
  const row = fromTemplate("own-action-template");
  row.name.textContent = action.name;
  row.text.textContent = action.text;
  row.edit.ariaLabel = interpolate(gettext("Edit %s"), [action.name]);
  row.remove.ariaLabel = interpolate(gettext("Remove %s"), [action.name]);
  row.edit.onclick = () => edit(action);
  row.remove.onclick = () => {
    removal.name.textContent = action.name;
    removal.show(action.id);
  };
  return row.root;
}

function draw() {
  const own = actions.filter((action) => action.own);
  overview.list.replaceChildren(...own.map(rowFor));
  overview.list.hidden = !own.length;
  overview.none.hidden = own.length > 0;
}

export function manageActions() {
  draw();
  overview.root.showModal();
}

overview.add.onclick = () => edit();
// The button that opened either may have been drawn anew.
for (const { dialog } of [editor, removal]) dialog.addEventListener("close", () => overview.add.focus());
on("actions", () => overview.root.open && draw());

import { GROUPS, commandsIn, declare, singleKeysAreOn, switchSingleKeys } from "./commands.js";
import { byId, element } from "./dom.js";
import { choiceRow } from "./picker.js";

const WRITING = [
  { label: gettext("Send"), keys: ["Enter"] },
  { label: gettext("Add a line"), keys: ["Shift Enter"] },
  { label: gettext("Actions, at the start of a line"), keys: ["/"] },
  { label: gettext("Edit the last question"), keys: ["ArrowUp"] },
  { label: gettext("Next conversation"), keys: ["Alt ArrowDown"] },
  { label: gettext("Previous conversation"), keys: ["Alt ArrowUp"] },
  { label: gettext("Leave the box"), keys: ["Esc"] },
];

function section([heading, commands]) {
  const rows = commands.filter(({ keys }) => keys?.length).map(({ label, keys }) => choiceRow({ label, keys }, "shortcut-template"));
  return rows.length ? [element("section", element("h3", heading), element("ul", ...rows))] : [];
}

function show() {
  const groups = Object.entries(GROUPS).map(([name, heading]) => [heading, commandsIn(name)]);
  byId("shortcuts").replaceChildren(...[[gettext("While writing"), WRITING], ...groups].flatMap(section));
  byId("single-keys").checked = singleKeysAreOn();
  byId("shortcut-sheet").showModal();
}

byId("single-keys").addEventListener("change", switchSingleKeys);
declare("go", [{ id: "shortcuts", label: gettext("Keyboard shortcuts"), icon: "keyboard", keys: ["?"], run: show }]);

// A list of choices that is steered from a text field, which keeps the focus.

import { isComposing } from "../keys.js";
import { keycaps } from "./commands.js";
import { element, fromTemplate, iconNamed } from "./dom.js";

/** Typed words find a label whatever its case and accents. */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
export const matches = (label, words) => folded(words).split(/\s+/).every((word) => folded(label).includes(word));

export function choiceRow({ label, detail = "", snippet, icon, keys = [] }, template = "option-template") {
  const parts = fromTemplate(template);
  if (icon) parts.root.prepend(iconNamed(icon));
  parts.label.textContent = label;
  parts.detail.textContent = detail;
  parts.keys.append(...keys.slice(0, 1).flatMap(keycaps));
  if (snippet) {
    const line = element("bdi", snippet.before, element("mark", snippet.word), snippet.after);
    parts.root.append(Object.assign(line, { className: "snippet truncate" }));
  }
  return parts.root;
}

export class Picker {
  /** Enter waits for this, so that fast typing never picks from the results of an earlier word. */
  settled = null;
  #items = [];
  #rows = [];
  #index = 0;

  constructor(field, list, choose) {
    Object.assign(this, { field, list, choose });
    const indexAt = ({ target }) => this.#rows.indexOf(target.closest("[role=option]"));
    list.addEventListener("mousedown", (event) => event.preventDefault());
    list.addEventListener("pointermove", (event) => indexAt(event) >= 0 && this.#activate(indexAt(event)));
    list.addEventListener("click", (event) => indexAt(event) >= 0 && choose(this.#items[indexAt(event)]));
    field.addEventListener("keydown", (event) => this.#steer(event), { capture: true });
  }

  get active() {
    return this.#items[this.#index];
  }

  /** Items are {id, label, detail, snippet, icon, keys, group}. */
  show(items, { keepPlace = false } = {}) {
    const activeId = keepPlace && this.active?.id;
    this.#items = items;
    this.#rows = items.map((item, index) => Object.assign(choiceRow(item), { id: `${this.list.id}-${index}` }));
    const groups = new Map();
    items.forEach(({ group }, index) => groups.set(group, [...(groups.get(group) ?? []), this.#rows[index]]));
    this.list.replaceChildren(...[...groups].flatMap(([name, rows]) => (name ? this.#group(name, rows) : rows)));
    this.list.hidden = !items.length;
    if (this.field.role === "combobox") this.field.ariaExpanded = String(items.length > 0);
    if (!keepPlace) this.list.scrollTop = 0;
    this.#activate(Math.max(0, items.findIndex(({ id }) => id === activeId)));
  }

  #group(name, rows) {
    const heading = Object.assign(element("div", name), { className: "nav-heading", ariaHidden: "true" });
    return Object.assign(element("div", heading, ...rows), { role: "group", ariaLabel: name });
  }

  #activate(index) {
    this.#index = index;
    this.#rows.forEach((row, each) => (row.ariaSelected = String(each === index)));
    if (this.active) this.field.setAttribute("aria-activedescendant", this.#rows[index].id);
    else this.field.removeAttribute("aria-activedescendant");
  }

  async #steer(event) {
    if (isComposing(event) || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.active) {
      event.preventDefault();
      this.#activate((this.#index + step + this.#items.length) % this.#items.length);
      this.#rows[this.#index].scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && (this.active || this.settled)) {
      event.preventDefault();
      if (this.settled) await this.settled;
      if (this.active) this.choose(this.active);
    }
  }
}

// Commands that lead beyond this page: other organisations and pages, the theme and the language.

import { storage } from "../owner.js";
import { declare } from "./commands.js";
import { config } from "./config.js";
import { byId } from "./dom.js";

const root = document.documentElement;
const THEMES = [
  ["light", gettext("Theme: light"), "sun"],
  ["dark", gettext("Theme: dark"), "moon"],
  ["system", gettext("Theme: follow the system"), "monitor"],
];

function setTheme(theme) {
  root.dataset.theme = theme;
  try {
    storage.setItem("theme", theme);
  } catch {
    // It then lasts as long as this page.
  }
}

function setLanguage(code) {
  const form = byId("language-form");
  form.elements.language.value = code;
  form.elements.next.value = location.pathname;
  form.requestSubmit();
}

declare("go", [
  ...config.otherTenants.map(({ name, url }) => ({
    id: url,
    label: interpolate(gettext("Switch to %s"), [name]),
    icon: "building",
    run: () => location.assign(url),
  })),
  ...[...document.querySelectorAll(".sidebar-foot a")].map((link) => ({ id: link.href, label: link.text, icon: "arrow-right", run: () => link.click() })),
]);
declare("settings", [
  ...THEMES.map(([id, label, icon]) => ({ id, label, icon, when: () => root.dataset.theme !== id, run: () => setTheme(id) })),
  ...config.languages.map(({ code, name }) => ({
    id: `language-${code}`,
    label: interpolate(gettext("Language: %s"), [name]),
    icon: "languages",
    when: () => root.lang !== code,
    run: () => setLanguage(code),
  })),
  { id: "sign-out", label: gettext("Sign out"), icon: "log-out", run: () => document.querySelector("form.account").requestSubmit() },
]);

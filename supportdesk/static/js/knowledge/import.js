// Sends the chosen files in batches, and shows what became of each.

import { csrfToken } from "../csrf.js";
import { dropped, picked } from "./chosen-files.js";

const BATCH_FILES = 500;
const BATCH_BYTES = 4 * 2 ** 20;
const SLOW_FILE_BYTES = BATCH_BYTES / 20; // the least that a PDF or Word file counts for, so that progress shows

const part = (id) => document.getElementById(id);
const settings = part("import").dataset;
const kinds = settings.kinds.split(",");
const number = (count) => count.toLocaleString(document.documentElement.lang);
const say = (text) => (part("status").textContent = text);
let busy = false;

async function post(url, list, contents = []) {
  const body = new FormData();
  body.append("list", new Blob([JSON.stringify(list)]));
  body.append("contents", new Blob(contents));
  const response = await fetch(url, { method: "POST", body, headers: { "X-CSRFToken": csrfToken() }, redirect: "error" });
  if (!response.ok) throw new Error(response.status);
  return response.json();
}

// The others are only named, and the server says why it refuses them.
const worthSending = ({ path, file }) => file.size <= settings.fileBytes && kinds.some((kind) => path.toLowerCase().endsWith(kind));

function* batches(files) {
  let [batch, bytes] = [[], 0];
  for (const each of files) {
    batch.push(each);
    if (worthSending(each)) bytes += Math.max(each.file.size, /\.(pdf|docx)$/i.test(each.path) ? SLOW_FILE_BYTES : 0);
    if (batch.length >= BATCH_FILES || bytes >= BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
  }
  if (batch.length) yield batch;
}

async function send(batch, seen) {
  const contents = await Promise.all(batch.map((each) => worthSending(each) && each.file.arrayBuffer().catch(() => null)));
  const [list, twins] = [[], []];
  let offset = 0;
  batch.forEach(({ path, file }, place) => {
    const data = contents[place];
    if (data && seen.has(path)) twins.push({ source: path, result: "refused", reason: gettext("Another file in this import has the same path. Import the folder that holds both.") });
    else list.push(data ? [path, data.byteLength, offset] : [path, file.size, null]);
    seen.add(path);
    offset += data?.byteLength ?? 0;
  });
  return [...twins, ...(await post(settings.files, list, contents.filter(Boolean))).outcomes];
}

function show(counts, outcomes) {
  for (const { source, result, reason } of outcomes) {
    counts[result] += 1;
    if (!reason) continue;
    const row = part("refused").querySelector("tbody").insertRow();
    for (const text of [source, reason]) row.insertCell().textContent = text;
  }
  part("refused").hidden = !counts.refused;
  for (const cell of part("counts").querySelectorAll("[data-count]")) cell.textContent = number(counts[cell.dataset.count]);
}

function offerToRetire(sources) {
  part("missing-files").replaceChildren();
  for (const source of sources) {
    const label = document.createElement("label");
    label.append(Object.assign(document.createElement("input"), { type: "checkbox", checked: true, value: source }), source);
    part("missing-files").append(label);
  }
  part("missing").hidden = !sources.length;
}

async function importFiles({ files, hasFolder }) {
  if (!files.length) return say(gettext("There are no files there."));
  const [counts, seen] = [{ added: 0, updated: 0, unchanged: 0, refused: 0 }, new Set()];
  const progress = Object.assign(part("progress"), { hidden: false, max: files.length, value: 0 });
  part("refused").querySelector("tbody").replaceChildren();
  part("counts").hidden = false;
  show(counts, []);
  offerToRetire([]);
  for (const batch of batches(files)) {
    say(interpolate(gettext("Importing: %(done)s of %(all)s files. Keep this page open."), { done: number(progress.value), all: number(files.length) }, true));
    show(counts, await send(batch, seen));
    progress.value += batch.length;
  }
  say(gettext("Preparing the search…"));
  const { missing } = await post(settings.finish, [...seen]);
  const anyRead = counts.added + counts.updated + counts.unchanged > 0;
  if (hasFolder && anyRead) offerToRetire(missing);
  say(anyRead ? gettext("The import is finished.") : gettext("Nothing was imported."));
}

async function retire() {
  const { retired } = await post(settings.retire, [...part("missing-files").querySelectorAll(":checked")].map((box) => box.value));
  offerToRetire([]);
  say(interpolate(ngettext("%s article is retired.", "%s articles are retired.", retired), [number(retired)]));
}

async function oneAtATime(work) {
  if (busy) return;
  const setBusy = (value) => {
    busy = value;
    for (const button of part("import").querySelectorAll("button")) button.disabled = value;
  };
  setBusy(true);
  part("failure").hidden = true;
  try {
    await work();
  } catch {
    say("");
    part("failure").hidden = false;
  }
  part("progress").hidden = true;
  setBusy(false);
}

for (const button of document.querySelectorAll("[data-picks]")) {
  const input = part(button.dataset.picks);
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => oneAtATime(() => importFiles(picked(input))).then(() => (input.value = "")));
}
part("retire").addEventListener("click", () => oneAtATime(retire));
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    event.preventDefault();
    part("drop").classList.toggle("over", name === "dragover");
    if (name === "drop") oneAtATime(async () => importFiles(await dropped(event.dataTransfer)));
  });
}
addEventListener("beforeunload", (event) => {
  if (busy) event.preventDefault();
});

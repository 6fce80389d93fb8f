// What the admin chose, as {files: [{path, file}], hasFolder}. A path starts below the folder given.

export function picked(input) {
  const below = (file) => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;
  return { files: [...input.files].map((file) => ({ path: below(file), file })), hasFolder: input.webkitdirectory };
}

export async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const files = [];
  for (const entry of entries) await collect(entry, entry.isFile ? entry.name : "", files);
  return { files, hasFolder: entries.some((entry) => entry.isDirectory) };
}

async function collect(entry, path, files) {
  if (entry.isFile) return files.push({ path, file: await new Promise(entry.file.bind(entry)) });
  const reader = entry.createReader();
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const child of some) await collect(child, path ? `${path}/${child.name}` : child.name, files);
  }
}

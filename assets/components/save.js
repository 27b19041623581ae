// Saves `data.text` as a file, once for each `data.request`.

const saved = new Set();

export default function ({ data }) {
  if (saved.has(data.request)) return;
  saved.add(data.request);
  const href = URL.createObjectURL(new Blob([data.text], { type: data.type }));
  Object.assign(document.createElement("a"), { href, download: data.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

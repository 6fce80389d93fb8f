// A drawn reply as text for a ticket: no Markdown marks, but lists, paragraphs and links' addresses kept.

const BLOCKS = "p, pre, blockquote, ul, ol, table, hr, h3, h4, h5, h6";

function inside(element, gap) {
  const parts = [""];
  for (const node of element.childNodes) {
    if (node.matches?.(BLOCKS)) parts.push(textOf(node), "");
    else parts.push(parts.pop() + textOf(node));
  }
  return parts.map((part) => part.replace(/^\n+|\n+$/g, "")).filter(Boolean).join(gap);
}

function listText(list) {
  const item = (element, index) => {
    const mark = list.matches("ol") ? `${list.start + index}. ` : "- ";
    return mark + inside(element, "\n").replaceAll("\n", `\n${" ".repeat(mark.length)}`);
  };
  return [...list.children].map(item).join("\n");
}

function linkText(link) {
  const address = (link.getAttribute("href") ?? "").replace(/^(mailto|tel):/, "");
  const isBare = !address || [address, URL.parse?.(address)?.href].includes(URL.parse?.(link.text)?.href ?? link.text);
  return isBare ? link.text : `${link.text} (${address})`;
}

function textOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data; // a line break is already in the text beside its <br>
  if (node.matches("ul, ol")) return listText(node);
  if (node.matches("a")) return linkText(node);
  if (node.matches("table")) return [...node.rows].map((row) => [...row.cells].map(textOf).join("\t")).join("\n");
  return inside(node, "\n\n");
}

export const plainText = (reply) => inside(reply, "\n\n");

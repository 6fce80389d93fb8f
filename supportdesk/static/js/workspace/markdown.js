// Replies as safe HTML. The parser lets no HTML through, and DOMPurify checks its output all the same.

const SAFE_LINK = /^(https?:\/\/|mailto:|tel:)/i;
const ALLOWED = {
  ALLOWED_TAGS: "section p br hr h3 h4 h5 h6 strong em s a code pre blockquote ul ol li table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "start", "align"],
  ADD_URI_SAFE_ATTR: ["start", "align"],
  ALLOWED_URI_REGEXP: SAFE_LINK,
  RETURN_DOM_FRAGMENT: true,
};

const parser = markdownit({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false }); // "readme.md" is not an address
parser.validateLink = (url) => SAFE_LINK.test(url);
parser.normalizeLinkText = (url) => url;
// Fetching an image would send its address, and any text hidden in it, to another host.
parser.renderer.rules.image = (tokens, index) =>
  parser.utils.escapeHtml(`[${[gettext("Image not shown"), tokens[index].content].filter(Boolean).join(": ")}]`);
// Text for the customer is Markdown too. It becomes a <section>, which nothing else in a reply can be.
const renderCode = parser.renderer.rules.fence;
parser.renderer.rules.fence = (tokens, index, options, env, renderer) => {
  const { info, content } = tokens[index];
  if (env.inDraft || !/^\s*draft\b/i.test(info)) return renderCode(tokens, index, options, env, renderer);
  return `<section>${parser.render(content, { inDraft: true })}</section>`;
};
parser.core.ruler.push("fit_the_page", ({ tokens }) => {
  // Below the page's own headings, and skipping no level.
  const levels = [...new Set(tokens.filter(({ type }) => type === "heading_open").map(({ tag }) => tag))].sort();
  for (const token of tokens) {
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, levels.indexOf(token.tag) + 3)}`;
    const style = token.attrGet("style"); // a column's alignment, in a form that the CSP forbids
    if (style) token.attrs = [["align", style.split(":")[1]]];
  }
});

/** The HTML of each top-level block. */
function blocksOf(text) {
  const blocks = [];
  let tokens = [];
  for (const token of parser.parse(text, {})) {
    tokens.push(token);
    if (token.level > 0 || token.nesting > 0) continue;
    blocks.push(parser.renderer.render(tokens, parser.options, {}));
    tokens = [];
  }
  return blocks;
}

function elementFor(html) {
  const block = DOMPurify.sanitize(html, ALLOWED).firstElementChild ?? document.createElement("p");
  block.dir = "auto";
  for (const wide of [block, ...block.querySelectorAll("pre, table")].filter((each) => each.matches("pre, table"))) {
    wide.tabIndex = 0; // it scrolls sideways
    if (wide.matches("pre")) wide.dir = "ltr";
  }
  for (const link of block.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  return block;
}

/** Returns a function that shows Markdown in the container, redrawing only the blocks that changed. */
export function markdownIn(container, decorate = (block) => block) {
  let shownText = "";
  let shown = [];
  return (text) => {
    if (text === shownText) return;
    const blocks = blocksOf(text);
    const elements = [...container.children];
    blocks.forEach((html, index) => {
      if (index >= shown.length) container.append(decorate(elementFor(html)));
      else if (html !== shown[index]) elements[index].replaceWith(decorate(elementFor(html)));
    });
    for (const extra of elements.slice(blocks.length)) extra.remove();
    [shownText, shown] = [text, blocks];
  };
}

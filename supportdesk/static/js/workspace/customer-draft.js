// Text for the customer, as a block of its own. What it shows is what Copy takes.

import { MARK } from "./citations.js";
import { copyDraft, isInternal } from "./copying.js";
import { element, fromTemplate, replaceInText } from "./dom.js";
import { PLACEHOLDER } from "./placeholders.js";

const MOST_FIELDS = 8;
const LINK_INTO_THE_DESK = /\[([^[\]\n]{1,200})\]\(\/[^\s()]{0,500}\)/g; // the parser leaves these as text
const UNPAIRED_BOLD = /(?<!\*)\*\*(?!\*)/g;

const internal = (...words) => Object.assign(element("span", ...words), { className: "internal", title: gettext("An internal link. Copy leaves it out.") });

function fieldFor(placeholder, marks) {
  const { root, field } = fromTemplate("blank-template");
  field.placeholder = placeholder;
  field.ariaLabel = interpolate(gettext("Fill in %s"), [placeholder]);
  field.oninput = () => {
    for (const mark of marks) {
      mark.textContent = field.value.trim() || placeholder;
      mark.classList.toggle("filled", Boolean(field.value.trim()));
    }
  };
  return root;
}

/** Takes the drawn Markdown of a ```draft fence, whose known citations are already marked. */
export function customerDraft(section) {
  const { root, text, copyDraft: button, blanks } = fromTemplate("draft-template");
  text.append(...section.childNodes);
  for (const block of text.children) block.dir ||= "auto";
  for (const link of text.querySelectorAll("a")) {
    if (/^(\d|\[\d+\])$/.test(link.text)) link.replaceWith("[0]"); // a citation, which goes below with the other marks
    else if (isInternal(link)) link.replaceWith(internal(...link.childNodes));
  }
  text.normalize();
  for (const pattern of [MARK, UNPAIRED_BOLD]) replaceInText(text, pattern, () => []);
  replaceInText(text, LINK_INTO_THE_DESK, ([, words]) => [internal(words)]);

  const marks = new Map();
  const markFor = ([placeholder]) => {
    const mark = element("mark", placeholder);
    marks.set(placeholder, [...(marks.get(placeholder) ?? []), mark]);
    return [mark];
  };
  replaceInText(text, PLACEHOLDER, markFor, "button");
  blanks.append(...[...marks].slice(0, MOST_FIELDS).map((entry) => fieldFor(...entry)));
  blanks.hidden = !marks.size;
  button.onclick = () => copyDraft(button, text);
  return root;
}

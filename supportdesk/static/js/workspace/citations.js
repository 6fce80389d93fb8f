// The marks in a reply that point at its sources.

import { element, replaceInText } from "./dom.js";

/** "[1]" or "[1, 2]", with the space before it. */
export const MARK = /[ \u00a0]?\[(\d{1,2}(?:\s?[,;]\s?\d{1,2})*)\]/g;
/** How Foundry's own search tools mark a citation. The turn's sources hold what it points at. */
export const AGENTS_MARK = /[ \u00a0]?【[^】\n]{0,80}†[^】\n]{0,200}】/g;

function buttonFor(source, index) {
  const button = Object.assign(element("button", source.number), { className: "cite", title: source.title });
  button.ariaLabel = interpolate(gettext("Source %(number)s: %(title)s"), source, true);
  button.dataset.source = index;
  return button;
}

/** A number that no source has stays as it was written. */
export function markCitations(block, sources) {
  replaceInText(block, AGENTS_MARK, () => []);
  replaceInText(block, MARK, ([, numbers]) => {
    const places = numbers.split(/[,;]/).map((number) => sources.findIndex((source) => source.number === Number(number)));
    return places.includes(-1) ? null : places.map((index) => buttonFor(sources[index], index));
  });
}

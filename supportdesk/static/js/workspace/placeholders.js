// What a draft has left for the agent to fill in.

const KINDS = [
  /\{\{[^{}\n]{1,60}\}\}/u, // {{name}}
  /\{\p{L}[\p{L}\p{N}_ .-]{0,40}\}/u, // {name}
  /\[(?=[^[\]\n]{0,80}[\p{L}•…])[^[\]\n]{2,80}\]/u, // [Name], and masked values such as [card ••••1111]
  /<\p{L}[\p{L}_ '’-]{1,40}>/u, // <your name>
  /(?<![\p{L}\p{N}])X{3,}(?![\p{L}\p{N}])|_{3,}/u, // XXXX and ____
];

export const PLACEHOLDER = new RegExp(KINDS.map(({ source }) => source).join("|"), "gu");
export const placeholdersIn = (text) => [...new Set(text.match(PLACEHOLDER))];

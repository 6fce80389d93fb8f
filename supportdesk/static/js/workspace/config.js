export const config = JSON.parse(document.getElementById("config").textContent);

const { lang } = document.documentElement;
/** The page's language, with the reader's own way of writing times and numbers if they have one for it. */
export const locale = navigator.languages.find((each) => new RegExp(`^${lang}-[A-Z]{2}$`).test(each)) ?? lang;

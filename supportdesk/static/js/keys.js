/** Safari ends a composition before its Enter arrives, and marks that key only with code 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

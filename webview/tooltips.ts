/** Gives text that is cut off a tooltip with all of it, when the pointer comes. */
export function explainClipped({ target }: Event): void {
  const clipped = (target as Element).closest<HTMLElement>(".clip");
  if (!clipped || (clipped.title && !clipped.dataset.isExplained)) return;
  clipped.dataset.isExplained = "true";
  if (clipped.scrollWidth > clipped.clientWidth) clipped.title = clipped.textContent;
  else clipped.removeAttribute("title");
}

const MOVES: Record<string, (at: number, count: number) => number> = {
  ArrowLeft: (at) => at - 1,
  ArrowRight: (at) => at + 1,
  Home: () => 0,
  End: (_, count) => count - 1,
};

/** Moves along a row of buttons that is one stop of the Tab key. Returns the button that the key has moved to. */
export function moveAlong(event: KeyboardEvent): HTMLElement | undefined {
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  const at = buttons.indexOf(event.target as HTMLButtonElement);
  const next = buttons[MOVES[event.key]?.(at, buttons.length) ?? -1];
  if (next) event.preventDefault();
  next?.focus();
  return next;
}

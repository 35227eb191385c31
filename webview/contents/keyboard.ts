/** The keyboard's place in the ranking. Left and Right step, as they do everywhere. */
import { useLayoutEffect, useRef } from "preact/hooks";

const MOVES: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** Returns the table's props. */
export function useKeyboard() {
  const ref = useRef<HTMLTableElement>(null);
  const names = () => [...(ref.current?.querySelectorAll<HTMLElement>(".name") ?? [])];
  function place(): number {
    const row = document.activeElement?.closest("tr");
    return names().findIndex((name) => row?.contains(name));
  }

  // A step or an offer may move or remove the line that has the focus.
  const [focused, before] = [document.activeElement as HTMLElement, place()];
  useLayoutEffect(() => {
    if (before < 0 || place() >= 0 || !document.hasFocus()) return;
    (focused.isConnected ? focused : (names()[before] ?? names().at(-1)))?.focus();
  });

  function onKeyDown(event: KeyboardEvent): void {
    const by = MOVES[event.key];
    if (!by) return;
    names()[place() + by]?.focus();
    event.preventDefault();
  }
  return { ref, onKeyDown };
}

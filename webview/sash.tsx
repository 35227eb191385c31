import type { Signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const KEY_PIXELS = 22;

interface SashProps {
  label: string;
  size: Signal<number | null>;
  /** The edge of its parent that it lies on. */
  edge: "top" | "bottom" | "left";
}

/** Resizes its parent, by a drag or the arrow keys. The parent's style sets the limits. */
export function Sash({ label, size, edge }: SashProps) {
  const ref = useRef<HTMLDivElement>(null);
  const grip = useRef(0);
  const [shown, setShown] = useState(0);
  const isUpright = edge === "left";
  const direction = edge === "bottom" ? 1 : -1;
  const measure = () =>
    ref.current?.parentElement?.[isUpright ? "offsetWidth" : "offsetHeight"] ?? 0;
  const placeOf = ({ clientX, clientY }: PointerEvent) =>
    direction * (isUpright ? clientX : clientY);
  const resize = (pixels: number) => (size.value = Math.max(Math.round(pixels), 0));

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setShown(measure()));
    if (ref.current?.parentElement) observer.observe(ref.current.parentElement);
    return () => observer.disconnect();
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    const keys = isUpright ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
    const way = [-1, 1][keys.indexOf(event.key)];
    if (way) resize(measure() + way * direction * KEY_PIXELS);
    else if (event.key === "Enter") size.value = null;
    else return;
    event.preventDefault();
  };

  return (
    <div
      ref={ref}
      class={`sash ${edge}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={isUpright ? "vertical" : "horizontal"}
      aria-valuenow={shown}
      aria-valuemax={isUpright ? innerWidth : innerHeight}
      onKeyDown={onKeyDown}
      onDblClick={() => (size.value = null)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        grip.current = measure() - placeOf(event);
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          resize(grip.current + placeOf(event));
      }}
    />
  );
}

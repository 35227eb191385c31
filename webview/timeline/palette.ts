import { signal } from "@preact/signals";
import { CATEGORIES } from "../../src/engine/steps";

const COLOURS = [
  ...CATEGORIES,
  "text",
  "muted",
  "rule",
  "burst",
  "limit",
  "recorded",
  "what-if",
  "surface",
] as const;

export type Palette = Record<(typeof COLOURS)[number] | "font", string>;

function readPalette(): Palette {
  const style = getComputedStyle(document.body);
  const colours = COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return { ...Object.fromEntries(colours), font: style.fontFamily } as Palette;
}

/** A canvas cannot use CSS variables, so they are read again whenever the theme changes. */
export const palette = signal(readPalette());

new MutationObserver(() => (palette.value = readPalette())).observe(document.documentElement, {
  attributeFilter: ["style"],
});

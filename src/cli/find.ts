import { describeSightings, sightingsOf } from "../analysis/visibility";
import { open, type CommonOptions } from "./open";
import { printJson, printLines } from "./terminal";

export function findCommand(
  file: string,
  options: CommonOptions & { text: string; json?: boolean },
): void {
  const found = open(file, options).agents.map(({ name, replay }) => ({
    name,
    sightings: sightingsOf(options.text, replay),
  }));
  if (!options.json)
    return printLines(
      found.map(({ name, sightings }) => `${name}: ${describeSightings(sightings)}.`),
    );
  const agents = found.map(({ name, sightings }) => ({
    name,
    visible: sightings.map(({ from, to }) => [from, to]),
    ends: sightings.flatMap(({ end }) => end ?? []),
  }));
  printJson({ agents });
}

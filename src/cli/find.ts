import { loosely } from "../analysis/finder";
import {
  describeAbsence,
  describeSightings,
  occurrencesOf,
  sightingsOf,
} from "../analysis/visibility";
import { open, type CommonOptions } from "./open";
import { printJson, printLines } from "./terminal";

export function findCommand(file: string, options: CommonOptions & { text: string }): void {
  const opened = open(file, options);
  const finder = loosely(options.text);
  const found = opened.agents.map((replay) => ({
    name: replay.name,
    sightings: sightingsOf(finder, replay),
  }));
  if (!options.json) {
    const absence = describeAbsence(occurrencesOf(finder, opened.session.transcript));
    return printLines(
      found.map(
        ({ name, sightings }) =>
          `${name}: ${sightings.length > 0 ? describeSightings(sightings) : absence}.`,
      ),
    );
  }
  const agents = found.map(({ name, sightings }) => ({
    name,
    visible: sightings.map(({ from, to }) => [from, to]),
    ends: sightings.flatMap(({ end }) =>
      end ? { rule: end.rule, cycle: end.cycle, message: end.message } : [],
    ),
  }));
  printJson({ agents });
}

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

/** The median of several runs, in milliseconds, after some that are not counted. */
export async function time(work, { runs = 5, warmUps = 0 } = {}) {
  const times = [];
  for (let run = -warmUps; run < runs; run++) {
    const start = performance.now();
    await work(run);
    if (run >= 0) times.push(performance.now() - start);
  }
  return quantile(times, 0.5);
}

/** The same for several works that take turns, so that a machine's slow spells fall on all alike. */
export async function timeInTurn(works, { runs = 7 } = {}) {
  const times = works.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const [at, work] of works.entries()) times[at].push(await time(work, { runs: 1 }));
  return times.map((each) => quantile(each, 0.5));
}

const ms = (value) => `${Number(value.toPrecision(3))} ms`;

export function print(work, ours, baseline?, theirs?) {
  const comparison = baseline
    ? ` | ${baseline}: ${ms(theirs)} | ${(theirs / ours).toPrecision(3)}x`
    : "";
  console.log(`${work}: ${ms(ours)}${comparison}`);
}

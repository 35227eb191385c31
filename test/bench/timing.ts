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

const ms = (value) => `${Number(value.toPrecision(3))} ms`;

export function print(work, ours, baseline?, theirs?) {
  const comparison = baseline
    ? ` | ${baseline}: ${ms(theirs)} | ${(theirs / ours).toPrecision(3)}x`
    : "";
  console.log(`${work}: ${ms(ours)}${comparison}`);
}

import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { describeShortfall } from "../../src/analysis/findings/shortfall";
import { admissionsOf } from "../../src/engine/admit";
import { Engine } from "../../src/engine/engine";
import { changesAt, entriesAt, tokensAt } from "../../src/engine/view";
import { WRITERS } from "../../src/writers/writers";
import { policies, runs, SEEDED } from "../support/arbitraries";
import { read, replayWords } from "../support/chat";
import { referenceViews } from "../support/reference";
import { faultsIn } from "../support/valid-request";

vi.setConfig({ testTimeout: 120_000 });

/** An outcome without the entries that it points to. */
const figuresOf = (outcome) => ({
  ...outcome,
  newestTrimmed: outcome.newestTrimmed?.position,
  nextToChange: outcome.nextToChange?.position,
  last: outcome.last?.position,
});

/** Checks every agent of many random runs under random policies. */
function forEveryReplay(check, numRuns = 400) {
  const property = fc.property(runs, policies, (messages, policy) => {
    const transcript = read(messages);
    for (const { name, cycles } of transcript.agents) {
      const run = replayWords(transcript, policy, { agent: name });
      const reference = () =>
        referenceViews(
          messages,
          name,
          cycles.map((cycle) => cycle.messagesBefore),
          run.settings,
          transcript.agents.length > 1,
        );
      check(run, reference);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns });
}

test("every view is the one that the reference gives", () => {
  forEveryReplay((run, reference) => {
    const views = run.outcomes.map(({ tokens }, step) => ({
      tokens,
      items: entriesAt(run.history, step).map((entry) => ({
        name: entry.repair ?? entry.source.index,
        state: changesAt(entry, step).at(-1)?.kind.name,
        tokens: tokensAt(entry, step),
      })),
    }));
    expect(views).toEqual(reference().map(({ tokens, items }) => ({ tokens, items })));
  }, SEEDED.numRuns);
});

test("the transcript never changes", () => {
  const freeze = (value) => {
    if (typeof value === "object" && value && !Object.isFrozen(value))
      Object.values(Object.freeze(value)).forEach(freeze);
    return value;
  };
  const property = fc.property(runs, policies, (messages, policy) => {
    const transcript = freeze(read(messages));
    const run = replayWords(transcript, policy);
    for (const write of Object.values(WRITERS))
      write({ tools: [], messages: run.messagesAt(run.outcomes.length - 1) });
    expect(transcript).toEqual(read(messages));
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test("no view splits a call from its results, or is otherwise invalid", () => {
  forEveryReplay((run) => {
    for (const step of run.outcomes.keys()) {
      const view = { tools: [], messages: run.messagesAt(step) };
      for (const [format, write] of Object.entries(WRITERS))
        expect(faultsIn(format, write(view))).toEqual([]);
    }
  });
});

test("protected messages are always present, and are not changed while protected", () => {
  forEveryReplay((run, reference) => {
    for (const [step, view] of reference().entries()) {
      const whole = entriesAt(run.history, step).filter(
        (entry) => !entry.repair && changesAt(entry, step).length === 0,
      );
      expect(whole.map(({ source }) => source.index)).toEqual(
        expect.arrayContaining(view.protected),
      );
    }
  });
});

test("a view fits its budget or says why not", () => {
  forEveryReplay((run) => {
    for (const [
      step,
      { tokens, budgetTokens, overBudget, overflow, removedNow, byCategory },
    ] of run.outcomes.entries()) {
      expect(Object.values(byCategory).reduce((a, b) => a + b)).toBe(tokens);
      expect(overBudget).toBe(tokens > budgetTokens);
      if (overflow) expect(removedNow).toBe(0);
      if (!overBudget) continue;
      expect(describeShortfall(run, step)).toMatch(
        /^(Over budget|Overflow).*(must stay|makes no room)/,
      );
      const removable = entriesAt(run.history, step).filter(({ unit }) => unit.pinnedUntil <= step);
      if (!overflow && run.settings.strategy !== "full") expect(removable).toHaveLength(0);
    }
  });
});

test("in a cycle with no trim or burst, the view extends the last", () => {
  forEveryReplay((run) => {
    for (const [step, { trimmedNow, removedNow, removedTokens }] of run.outcomes.entries()) {
      if (step === 0 || trimmedNow + removedNow + removedTokens > 0) continue;
      const before = run.messagesAt(step - 1);
      expect(run.messagesAt(step).slice(0, before.length)).toEqual(before);
    }
  }, 200);
});

test("planning changes nothing", () => {
  forEveryReplay(({ agent, messages, settings, sizes, callAt, outcomes }) => {
    const engine = new Engine(settings, sizes);
    const admissionAt = admissionsOf(agent.name, messages, settings, sizes);
    const withSparePlans = agent.cycles.map((cycle, step) => {
      for (const message of messages.slice(
        agent.cycles[step - 1]?.messagesBefore,
        cycle.messagesBefore,
      ))
        engine.admit(message, admissionAt(message.index));
      engine.plan({ ...callAt(), windowTokens: 25 });
      return engine.commit(engine.plan(callAt()));
    });
    expect(withSparePlans.map(figuresOf)).toEqual(outcomes.map(figuresOf));
  }, 200);
});

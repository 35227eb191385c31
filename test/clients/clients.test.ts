import { expect, onTestFinished, test } from "vitest";
import { readPolicy } from "../../src/node/read-policy";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { costsOf, viewOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { joinText } from "../../src/transcript/parts";
import { WRITERS } from "../../src/writers/writers";
import { jsonl } from "../support/claude-code";
import { CLIENTS } from "./clients";
import { requestNumberIn, scriptedProvider } from "./provider";
import { sentText } from "./sent-text";
import { RULE, workplace } from "./workplace";

test.each(Object.entries(CLIENTS))("every recorded view is what %s sent", async (name, client) => {
  const { dialect, logsPrompt, steps, subSteps = [] } = client;
  const place = workplace(name);
  const provider = await scriptedProvider(client);
  onTestFinished(provider.close);
  const log = await client.run({ ...place, url: provider.url });
  place.write("requests.jsonl", jsonl(provider.requests));
  expect(provider.stepsLeft()).toBe(0);

  const transcript = readTranscript(log);
  const { messages, cycles, problems } = transcript;
  expect(problems).toEqual([]);
  const requestOf = ({ reply }) => provider.requests[requestNumberIn(joinText(reply.parts)) - 1];
  const scripted = cycles.filter((cycle) => !requestOf(cycle).isSummary);
  expect(scripted).toHaveLength(steps.length + subSteps.length);
  expect(messages.some(({ compaction }) => compaction)).toBe(client.compacts ?? false);
  expect(messages.filter(({ typed, parts }) => typed && joinText(parts).includes(RULE))).toEqual(
    [],
  );

  const session = new Session(transcript, counterFor);
  const { agents } = session.replay(readPolicy("recorded"));
  expect(agents).toHaveLength(client.agents ?? 1);
  for (const run of agents) {
    expect(costsOf(run).recordedCost).toBeGreaterThan(0);
    if (logsPrompt) expect(run.outcomes[0].call.hiddenTokens).toBe(0);
    for (const [step, cycle] of run.agent.cycles.entries()) {
      const { body, isSummary } = requestOf(cycle);
      // Codex logs its call for a summary, but not the words with which it asks.
      const sent = sentText(isSummary ? { ...body, input: body.input.slice(0, -1) } : body);
      const logged = logsPrompt ? sent : { ...sent, prompt: [], tools: [] };
      const view = sentText(WRITERS[dialect](viewOf(run, step)));
      if (client.isReordered) for (const { conversation } of [view, logged]) conversation.sort();
      expect.soft(view, `cycle ${cycle.number}`).toEqual(logged);
    }
  }
});

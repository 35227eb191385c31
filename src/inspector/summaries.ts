/** Summaries that a model has written for this transcript, by what they summarise. */
import { createHash } from "node:crypto";
import type { Channel } from "../base/channel";
import type { SummaryRequest } from "../engine/steps";
import { Driver } from "../replay/driver";
import type { Replay } from "../replay/replay";
import type { StoredSummaries, SummaryHostApi } from "./protocol";
import { Cancelled, materialText, summaryByModel, type Summariser } from "../summary/by-model";
import type { Sizes } from "../tokens/sizes";
import type { Summary } from "../transcript/transcript";

const storageKey = (...content: unknown[]) =>
  createHash("sha256").update(JSON.stringify(content)).digest("base64url");

const keyOf = (request: SummaryRequest, sizes: Sizes) =>
  storageKey(request.previous, materialText(request, sizes), request.maxTokens);

export class Summaries {
  private readonly written: Map<string, Summary>;

  constructor(stored: StoredSummaries) {
    this.written = new Map(Object.entries(stored));
  }

  readonly find = (request: SummaryRequest, sizes: Sizes): Summary | undefined =>
    this.written.size > 0 ? this.written.get(keyOf(request, sizes)) : undefined;

  /**
   * Replays a run, asking the model for each summary that it has not written yet. Each builds on the
   * one before, so the first that fails ends it.
   */
  async write(
    replay: Replay,
    { model, inputTokens }: Pick<Summariser, "model" | "inputTokens">,
    host: Pick<Channel<SummaryHostApi>, "call" | "notify">,
  ): Promise<void> {
    const keep = async (key: string, summary: Summary) => {
      this.written.set(key, summary);
      await host.call("keep", key, summary);
    };
    // A long summary takes several calls, and a run that stopped among them goes on from there.
    const onPart = (prompt: string, text: string) =>
      keep(storageKey(model, prompt), { text, origin: "model" });
    const write = async (prompt: string) =>
      this.written.get(storageKey(model, prompt))?.text ??
      (await host.call("complete", prompt)) ??
      Promise.reject(new Cancelled());
    const { cycles } = replay.agent;
    const driver = new Driver(replay);
    for (let plan; (plan = driver.plan());) {
      const request = plan.summary;
      let summary = request && replay.findSummary?.(request, driver.step);
      if (request && summary?.origin !== "model") {
        const cycle = cycles[driver.step]?.number ?? 0;
        host.notify("progress", cycle, driver.step / cycles.length);
        summary = await summaryByModel(request, replay.sizes, {
          model,
          inputTokens,
          write,
          onPart,
        });
        if (summary.failure)
          throw new Error(
            `Summarising stopped at cycle ${cycle}: ${summary.failure}. What was written before is kept.`,
          );
        await keep(keyOf(request, replay.sizes), summary);
      }
      driver.commit(plan, summary);
    }
  }
}

import { remember } from "../base/remember";
import { replay, type Replay } from "../engine/replay";
import { findModel, type Model } from "../models/catalogue";
import { PRESETS, type Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import type { Agent, Message, Transcript } from "../transcript/transcript";
import { reasoningFor, usualModel, windowFor } from "./calls";

/** One agent of a transcript, with all that stays the same from one policy to the next. */
export class RecordedAgent {
  readonly model: string | undefined;
  readonly messages: readonly Message[];
  readonly hasCompactions: boolean;

  constructor(
    readonly agent: Agent,
    transcript: Transcript,
    private readonly sizesFor: (model: Model) => Sizes,
  ) {
    this.model = usualModel(agent);
    this.messages = transcript.messages.filter(
      ({ audience }) => audience?.includes(agent.name) ?? true,
    );
    this.hasCompactions = this.messages.some(({ compaction }) => compaction);
  }

  get sizes(): Sizes {
    return this.sizesFor(findModel(this.model));
  }

  replay(settings: Settings): Replay {
    const { agent, messages } = this;
    const sizes = this.sizesFor(findModel(settings.model ?? this.model));
    const requestTokens = sizes.request(agent.tools);
    const windowOf = remember((model?: string) => windowFor(agent, model, settings).tokens);
    return replay({
      agent,
      messages,
      settings,
      sizes,
      callAt: ({ model }, step) => ({
        windowTokens: windowOf(model),
        requestTokens,
        reasoning: reasoningFor(agent, step, settings),
      }),
    });
  }

  /** The same agent with nothing trimmed or removed. Few settings bear on that. */
  full({ model, others }: Settings): Replay {
    return this.fullBy(JSON.stringify({ model, others }));
  }

  private readonly fullBy = remember((choice: string) =>
    this.replay({
      ...PRESETS.full,
      protect: [],
      ...(JSON.parse(choice) as Pick<Settings, "model" | "others">),
    }),
  );
}

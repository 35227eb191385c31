import { DEFAULT_CLEAR, LANGCHAIN_CLEAR, type ProviderEdits } from "./clear";
import type { ClearSettings } from "./clear-schema";
import type {
  AgentPolicy,
  CachePolicy,
  PresetName,
  ProtectRule,
  Strategy,
  SummaryPolicy,
  TrimPolicy,
} from "./schema";
import type { ToolsPolicy } from "./tools-schema";

export type TrimSettings = Required<TrimPolicy>;

/** A policy as it applies to one agent, with its preset filled in. Keys that have no default come straight from the schema. */
export interface Settings extends Omit<AgentPolicy, "extends" | "replays"> {
  reserve: number;
  strategy: Strategy;
  rolling: { high: number; low: number };
  keepCompactions: boolean;
  trim: TrimSettings | false;
  clear: ClearSettings | false;
  /** No policy sets this. Under `recorded` it comes from the request itself. */
  providerEdits?: ProviderEdits;
  protect: ProtectRule[];
  summary: Required<SummaryPolicy>;
  others: NonNullable<AgentPolicy["others"]>;
  cache: Required<Pick<CachePolicy, "breakpoints">> & CachePolicy;
  tools: ToolsPolicy;
  expect: NonNullable<AgentPolicy["expect"]>;
}

export const DEFAULT_TRIM: TrimSettings = {
  when: "due",
  afterCycles: 5,
  batch: 1,
  keepNamed: 4,
  keepEdited: 7,
  above: 0,
  placeholder: "Tool call result was trimmed",
  arguments: false,
  tools: {},
};

/** A preset says how history is managed, never which model runs or what is protected. */
type Preset = Pick<
  Settings,
  | "reserve"
  | "strategy"
  | "rolling"
  | "keepCompactions"
  | "trim"
  | "clear"
  | "maxResultTokens"
  | "summary"
>;

const bursty: Preset = {
  reserve: 0,
  strategy: "first-and-recent",
  rolling: { high: 0.9, low: 0.75 },
  keepCompactions: false,
  trim: DEFAULT_TRIM,
  clear: false,
  summary: { when: "over-budget", keepLast: 2, maxTokens: 1000 },
};
const recent: Preset = {
  ...bursty,
  reserve: 0.2,
  strategy: "recent",
  rolling: { high: 1, low: 1 },
  trim: false,
};

/** Leaves the making of room to the run, and rolls only to avoid an overflow. */
const following: Preset = { ...bursty, rolling: { high: 1, low: 0.75 }, keepCompactions: true };
const contextEditing: Preset = { ...following, trim: false, maxResultTokens: false };

export const PRESETS: Record<PresetName, Preset> = {
  "cache-aware": {
    ...following,
    trim: {
      ...DEFAULT_TRIM,
      when: "it-pays",
      placeholder: "[Trimmed: {what}. Ask again if needed.]",
    },
  },
  bursty,
  recent,
  "first-and-recent": { ...recent, strategy: "first-and-recent" },
  summary: { ...recent, strategy: "summary", summary: { ...bursty.summary, when: "every-cycle" } },
  "anthropic-context-editing": { ...contextEditing, clear: DEFAULT_CLEAR },
  "langchain-context-editing": { ...contextEditing, clear: LANGCHAIN_CLEAR },
  full: { ...bursty, strategy: "full" },
  recorded: { ...bursty, strategy: "recorded" },
};

/** For a live agent that names none, and for the inspector to set beside the recorded run. */
export const DEFAULT_POLICY: PresetName = "cache-aware";

export const PRESET_SUMMARIES: Record<PresetName, string> = {
  "cache-aware": "Trims only when that pays, and keeps what is still in use",
  bursty: "Trims results after 5 cycles; at 90% of the budget, rolls back to 75%",
  recent: "The system prompt and as many recent turns as fit",
  "first-and-recent": "The same, and the first typed message always stays",
  summary: "A running summary and the last two messages",
  "anthropic-context-editing": "Past 100,000 tokens, clears all results but the last 3",
  "langchain-context-editing": "The same, at four characters a token and without the prompt",
  full: "Nothing trimmed or removed: shows where the run overflows",
  recorded: "The run as it happened, with its own compactions",
};

export function presetSettings(name: PresetName): Settings {
  return {
    protect: [],
    others: "text",
    tools: {},
    expect: {},
    cache: { breakpoints: "stable" },
    ...PRESETS[name],
  };
}

export function isPresetName(name: string): name is PresetName {
  return Object.hasOwn(PRESETS, name);
}

/** A policy file that is just this preset. */
export function presetText(name: PresetName): string {
  return `{\n  "version": 1,\n  "extends": "${name}"\n}\n`;
}

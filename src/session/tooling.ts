import { remember, rememberWeakly } from "../base/remember";
import { isManaged, type Settings } from "../policy/presets";
import type { ToolsPolicy } from "../policy/tools-schema";
import { createShape, shapeDefinitions, type Shape } from "../tools/shape";
import { withSourceTools } from "../tools/source";
import type { Message, ToolDefinition } from "../transcript/transcript";

type Definitions = readonly ToolDefinition[];

export const NO_TOOLS: Definitions = [];

/** The rules in force as a key: empty where there are none, or where the strategy shapes nothing. */
const rulesOf = rememberWeakly(({ tools: { bind, each }, strategy }: Settings) =>
  isManaged(strategy) && (bind ?? each) ? JSON.stringify({ bind, each }) : "",
);

const definitionsBy = rememberWeakly((own: Definitions) =>
  rememberWeakly((sourced: Definitions) =>
    remember((rules: string) => {
      const tools = withSourceTools(own, sourced);
      return rules ? shapeDefinitions(tools, JSON.parse(rules) as ToolsPolicy) : tools;
    }),
  ),
);

/** The definitions that are sent. Equal rules give the very same list, so it is counted once. */
export function definitionsUnder(
  settings: Settings,
  own: Definitions,
  sourced = NO_TOOLS,
): Definitions {
  return definitionsBy(own)(sourced)(rulesOf(settings));
}

/** Equal rules give the very same shaping, so moving a slider shapes and counts nothing again. */
export function shaping(messages: readonly Message[]): (settings: Settings) => Shape | undefined {
  const shapeBy = remember((rules: string) =>
    createShape(JSON.parse(rules) as ToolsPolicy, messages),
  );
  return (settings) => (rulesOf(settings) ? shapeBy(rulesOf(settings)) : undefined);
}

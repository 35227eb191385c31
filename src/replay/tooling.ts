/** The rules for tools, applied. Equal rules give the very same answers, so nothing is shaped or counted twice. */
import { rememberByValue, rememberWeakly } from "../base/remember";
import type { Settings } from "../policy/presets";
import { isManaged } from "../policy/strategies";
import type { ToolsPolicy } from "../policy/tools-schema";
import { allBindings, isSecret } from "../tools/rules";
import { createShape, shapeDefinitions, type Shape } from "../tools/shape";
import { withSourceTools, type Message, type ToolDefinition } from "../transcript/transcript";

type Definitions = readonly ToolDefinition[];

export const NO_TOOLS: Definitions = [];
export const NO_MESSAGES: readonly Message[] = [];

const intern = rememberByValue((rules: ToolsPolicy) => rules);

/** The rules in force, or null if nothing is shaped. */
const rulesOf = rememberWeakly((settings: Settings) =>
  isManaged(settings) && (settings.tools.bind ?? settings.tools.each)
    ? intern(settings.tools)
    : null,
);

const joined = rememberWeakly((own: Definitions) =>
  rememberWeakly((sourced: Definitions) => withSourceTools(own, sourced)),
);
const shaped = rememberWeakly((tools: Definitions) =>
  rememberWeakly((rules: ToolsPolicy) => shapeDefinitions(tools, rules)),
);

/** The definitions that are sent. */
export function definitionsUnder(
  settings: Settings,
  own: Definitions,
  sourced = NO_TOOLS,
): Definitions {
  const [tools, rules] = [joined(own)(sourced), rulesOf(settings)];
  return rules ? shaped(tools)(rules) : tools;
}

const shapes = rememberWeakly((messages: readonly Message[]) =>
  rememberWeakly((rules: ToolsPolicy) => createShape(rules, messages)),
);

/** `exposed` are the messages in which secrets are looked for. */
export function shapeUnder(settings: Settings, exposed: readonly Message[]): Shape | undefined {
  const rules = rulesOf(settings);
  if (!rules) return undefined;
  return shapes(
    allBindings(rules).some(([, binding]) => isSecret(binding)) ? exposed : NO_MESSAGES,
  )(rules);
}

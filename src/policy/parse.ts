import { parse } from "jsonc-parser";
import { InputError } from "../base/error";
import { checkSyntax, locate } from "../base/locate";
import { SYNTAX } from "./edits";
import { describeIssues, type Fault } from "./issues";
import { presetText } from "./presets";
import { budgetOf, isShare, lineageOf, sectionFor, settingsFor } from "./resolve";
import { policySchema, type Policy, type PresetName } from "./schema";

/** A valid policy, with the text that it was read from so that later faults can name a place. */
export interface PolicyFile {
  readonly policy: Policy;
  readonly file: string;
  readonly text: string;
}

export function parsePolicy(text: string, file: string): PolicyFile {
  return checkPolicy(parseValue(text, file), { file, text });
}

/** What the text holds, which need not be a valid policy. */
export function parseValue(text: string, file: string): unknown {
  checkSyntax(text, file, SYNTAX);
  const value: unknown = parse(text, [], SYNTAX);
  return value === undefined ? {} : value;
}

export function checkPolicy(value: unknown, source: Omit<PolicyFile, "policy">): PolicyFile {
  const { data: policy, error } = policySchema.safeParse(value);
  if (error) throw policyError(source, describeIssues(error.issues, value));
  const [conflict] = conflictsIn(policy);
  if (conflict) throw policyError(source, conflict);
  return { policy, ...source };
}

/** The faults that a JSON Schema cannot state. One that agents inherit is given once. */
export function conflictsInText(text: string): Fault[] {
  const { data: policy = {} } = policySchema.safeParse(parse(text, [], SYNTAX));
  return [...conflictsIn(policy)].filter(
    ({ reason }, at, all) => all.findIndex((other) => other.reason === reason) === at,
  );
}

export function presetPolicy(name: PresetName): PolicyFile {
  return parsePolicy(presetText(name), name);
}

export function policyError(
  { file, text }: Omit<PolicyFile, "policy">,
  { path, reason }: Fault,
): InputError {
  return new InputError(locate(text, { file, path }), reason);
}

/** The fault in a reserve that leaves nothing of this window, if it does. */
export function reserveFault(
  policy: Policy,
  agent: string | undefined,
  windowTokens: number,
): Fault | undefined {
  const { reserve } = settingsFor(policy, agent);
  if (budgetOf(windowTokens, { reserve }) > 0) return undefined;
  const inSection = agent !== undefined && sectionFor(policy, agent)?.reserve !== undefined;
  return {
    path: inSection ? ["agents", agent, "reserve"] : ["reserve"],
    reason: `a reserve of ${reserve} leaves nothing of the ${windowTokens}-token window`,
  };
}

/** Faults that show only once an agent's layers are merged. */
function* conflictsIn(policy: Policy): Generator<Fault> {
  for (const agent of [undefined, ...Object.keys(policy.agents ?? {})]) {
    const section = agent === undefined ? [] : ["agents", agent];
    if (agent !== undefined && sectionFor(policy, lineageOf(policy, agent)[0])?.replays) {
      yield {
        path: [...section, "replays"],
        reason: "what-if agents cannot replay each other in a circle",
      };
    }
    const { rolling, window } = settingsFor(policy, agent);
    if (rolling.low > rolling.high && isShare(rolling.low) === isShare(rolling.high)) {
      yield {
        path: [...section, "rolling"],
        reason: `low (${rolling.low}) must not be above high (${rolling.high})`,
      };
    }
    const fault = window && reserveFault(policy, agent, window);
    if (fault) yield fault;
  }
}

import { InputError, type JsonPath } from "../base/error";
import { asArray, asObject, stringifyJson } from "../base/json";
import { readPolicy } from "../node/read-policy";
import { parsePolicy, policyError, type PolicyFile } from "../policy/parse";
import { sectionFor, settingsFor } from "../policy/resolve";
import type { Policy } from "../policy/schema";
import { isManaged } from "../policy/strategies";
import type { ToolsPolicy } from "../policy/tools-schema";
import { Redactor } from "../tools/redact";
import { allBindings, withoutSecrets } from "../tools/rules";
import { MAIN_AGENT } from "../transcript/transcript";
import type { AgentOptions } from "./api";
import { noteSecrets } from "./tool-calls";
import type { WholeRequest } from "./whole-request";

function readSource(source: string | object): PolicyFile {
  const file =
    typeof source === "string" ? readPolicy(source) : parsePolicy(stringifyJson(source), "policy");
  const path = roundedIn(file.policy, []).find((path) => path.includes("bind"));
  if (!path) return file;
  const reason = `a policy cannot hold so large a number exactly. Write it as a string, or give it by "env" or "caller"`;
  throw policyError(file, { path, reason });
}

/** The paths of the numbers that may have lost digits, as a 64-bit id would. */
function roundedIn(value: unknown, path: JsonPath): JsonPath[] {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? [path] : [];
  const members = asArray(value)?.entries() ?? Object.entries(asObject(value) ?? {});
  return [...members].flatMap(([key, each]) => roundedIn(each, [...path, key]));
}

/** A policy that a live run may use: management can be edited, but never switched off. */
export function livePolicy(source: string | object): PolicyFile {
  const file = readSource(source);
  const { policy } = file;
  // What-if agents exist only in the inspector.
  const agents = Object.keys(policy.agents ?? {}).filter(
    (name) => !sectionFor(policy, name)?.replays,
  );
  for (const agent of [undefined, ...agents]) {
    const { strategy } = settingsFor(policy, agent);
    if (isManaged({ strategy })) continue;
    const section = agent === undefined ? policy : sectionFor(policy, agent);
    const path = [
      ...(agent === undefined ? [] : ["agents", agent]),
      section?.strategy ? "strategy" : "extends",
    ];
    throw policyError(file, {
      path,
      reason: `"${strategy}" is for previews: a live agent's context has to be managed`,
    });
  }
  return file;
}

/** A policy for whole requests. One that manages nothing leaves them untouched. */
export class RequestPolicy {
  readonly source: Policy;
  /** The policy in the form that a recording may hold. It is undefined if it manages nothing. */
  readonly recorded: Policy | undefined;
  /** The model that replaces the caller's, if the policy names one. */
  readonly model: string | undefined;
  /** It removes secrets or fields, so a request that it cannot be applied to must not be sent. */
  readonly failsClosed: boolean;
  private readonly rules: ToolsPolicy;
  private readonly secrets = new Redactor();

  constructor(
    source: string | object,
    private readonly values: AgentOptions["values"],
  ) {
    this.source = readSource(source).policy;
    const settings = settingsFor(this.source, MAIN_AGENT);
    const isOn = isManaged(settings);
    this.rules = isOn ? settings.tools : {};
    this.model = isOn ? settings.model : undefined;
    this.recorded = isOn ? this.redactor.credentials(withoutSecrets(this.source)) : undefined;
    this.failsClosed =
      allBindings(this.rules).length > 0 ||
      Object.values(this.rules.each ?? {}).some(({ select, html, hide }) => select ?? html ?? hide);
  }

  /** It knows the secrets as they are now, since the environment and the caller's values may change. */
  get redactor(): Redactor {
    noteSecrets(this.rules, this.values, this.secrets);
    return this.secrets;
  }

  /** The policy that applies to a request, or undefined if that is to be left alone. */
  for({ isOnServer }: WholeRequest): Policy | undefined {
    if (isOnServer && this.failsClosed)
      throw new InputError(
        { file: "request" },
        "its history is stored on the server, where the policy's rules for tools cannot reach it",
      );
    return isOnServer ? undefined : this.recorded;
  }
}

/** Puts bound values back into a call that the model made. */
import type { AgentOptions, PreparedCall, ToolCall } from "./api";
import { InputError } from "../base/error";
import { asObject, dig, stringifyJson, tryParseJson, type JsonObject } from "../base/json";
import { didYouMean } from "../base/nearest";
import type { Binding, ToolsPolicy } from "../policy/tools-schema";
import { boundBy, fillSlot, unbindArguments, unbindSchema } from "../tools/bind";
import { httpRequest } from "./http";
import type { Redactor } from "../tools/redact";
import { allBindings, isSecret, ruleFor } from "../tools/rules";
import type { SourceTool } from "../tools/source";
import { isCall } from "../transcript/parts";
import { resultOf, type Message } from "../transcript/transcript";

type Values = AgentOptions["values"];

function valueOf(name: string, { value, env, caller }: Binding, values: Values): unknown {
  return caller ? dig(values, name) : env ? process.env[env] : value;
}

/** Tells the redactor every secret that is known by now. */
export function noteSecrets(rules: ToolsPolicy, values: Values, redactor: Redactor): void {
  for (const [name, binding] of allBindings(rules))
    if (isSecret(binding)) redactor.add(name, valueOf(name, binding, values), binding.secret);
}

/**
 * The caller's secrets in an agent's calls that have no result yet. No recording holds their values,
 * so a run that resumes there has to be given them again, or it could not remove them from a result.
 */
export function secretsInOpenCalls(
  own: readonly Message[],
  tools: readonly SourceTool[],
  rules: ToolsPolicy,
): string[] {
  const lastReply = own.findLastIndex(({ role }) => role === "assistant");
  const turn = own.slice(Math.max(lastReply, 0));
  const answered = turn.map((message) => resultOf(message)?.call);
  const open = turn
    .flatMap(({ parts }) => parts.filter(isCall))
    .filter((call) => !answered.includes(call));
  const secrets = tools
    .filter(({ name }) => open.some(({ tool }) => tool === name))
    .flatMap(({ name: tool, parameters = {}, http }) => {
      const { bind } = ruleFor(rules, tool);
      const names = Object.keys(bind).filter((name) => bind[name]?.caller && isSecret(bind[name]));
      return [
        ...unbindSchema(parameters, names).slots.map(({ name }) => name),
        ...(http?.parameters.flatMap(({ key }) => boundBy(names, [key]) ?? []) ?? []),
      ];
    });
  return [...new Set(secrets)];
}

export function prepareCall(
  call: ToolCall,
  tools: readonly SourceTool[],
  rules: ToolsPolicy,
  { values, baseUrl }: Pick<AgentOptions, "values" | "baseUrl">,
): PreparedCall {
  const place = { file: call.name };
  const offered = tools.map(({ name }) => name).filter((name) => !ruleFor(rules, name).hide);
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool || !offered.includes(tool.name))
    throw new InputError(place, `there is no such tool. ${didYouMean(call.name, offered)}`);

  const { bind } = ruleFor(rules, tool.name);
  const names = Object.keys(bind);
  const json =
    typeof call.arguments === "string"
      ? call.arguments.trim() || "{}"
      : stringifyJson(call.arguments ?? {});
  // Anything that the model supplied for a bound parameter is removed, at any depth.
  const args = asObject(tryParseJson(unbindArguments(json, names).json));
  if (!args) throw new InputError(place, "its arguments are not a JSON object");

  const bound = (name: string, schema: JsonObject) => {
    const binding = bind[name] ?? {};
    const value = valueOf(name, binding, values);
    if (value === undefined) {
      const cause = binding.env
        ? `the environment variable ${binding.env} is not set`
        : 'it is not among the caller\'s "values"';
      throw new InputError({ ...place, path: [name] }, `this parameter is bound, but ${cause}`);
    }
    // The environment holds only text.
    const isText = [schema.type ?? "string"].flat().includes("string");
    return binding.env && !isText
      ? (tryParseJson(value as string) ?? value)
      : structuredClone(value);
  };
  const { slots } = unbindSchema(tool.parameters ?? {}, names);
  for (const { name, keys, schema, isCreatable } of slots)
    fillSlot(args, keys, bound(name, schema), isCreatable);
  for (const { key, credential } of tool.http?.parameters ?? []) {
    const name = credential && boundBy(names, [key]);
    if (name) args[key] = bound(name, {});
    else if (credential && !dig(tool.parameters, "properties", key)) delete args[key];
  }
  return {
    name: tool.name,
    arguments: args,
    http: tool.http && httpRequest(tool.name, tool.http, args, baseUrl),
    mcp: tool.mcpName === undefined ? undefined : { name: tool.mcpName, arguments: args },
  };
}

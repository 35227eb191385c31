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

type Values = AgentOptions["values"];

function valueOf(name: string, { value, env, caller }: Binding, values: Values): unknown {
  return caller ? dig(values, name) : env ? process.env[env] : value;
}

/** Tells the redactor every secret that is known by now. */
export function noteSecrets(rules: ToolsPolicy, values: Values, redactor: Redactor): void {
  for (const [name, binding] of allBindings(rules))
    if (isSecret(binding)) redactor.add(name, valueOf(name, binding, values), binding.secret);
}

export function prepareCall(
  call: ToolCall,
  tools: readonly SourceTool[],
  rules: ToolsPolicy,
  { values, baseUrl }: Pick<AgentOptions, "values" | "baseUrl">,
): PreparedCall {
  const place = { file: call.name };
  const offered = tools.filter(({ name }) => !ruleFor(rules, name).hide);
  const tool = offered.find(({ name }) => name === call.name);
  if (!tool)
    throw new InputError(
      place,
      `there is no such tool. ${didYouMean(
        call.name,
        offered.map(({ name }) => name),
      )}`,
    );

  const { bind } = ruleFor(rules, tool.name);
  const names = Object.keys(bind);
  const json =
    typeof call.arguments === "string"
      ? call.arguments.trim() || "{}"
      : stringifyJson(call.arguments ?? {});
  // Whatever the model supplied for a bound parameter goes, wherever it put it.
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
  for (const { name, keys, schema, isCreatable } of unbindSchema(tool.parameters ?? {}, names)
    .slots) {
    fillSlot(args, keys, bound(name, schema), isCreatable);
  }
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

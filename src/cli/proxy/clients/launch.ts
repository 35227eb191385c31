/** What it takes to point a program at the proxy, without losing the address that it would have used. */
import { existsSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { parse } from "jsonc-parser";
import { InputError } from "../../../base/error";
import { asString, type JsonObject } from "../../../base/json";
import { readText } from "../../../node/files";
import { parseAddress, type Routes } from "../routes";
import { isLoopback } from "../wire";

export interface Launch {
  readonly args: readonly string[];
  readonly variables: Readonly<Record<string, string>>;
}

/** `args` are those after the program's name. */
export type Client = (args: readonly string[], routes: Routes) => Launch;

/** One place where a client finds variables. */
export interface Layer {
  readonly variables: JsonObject;
  readonly file?: string;
  /** It came with the project, and so may be a stranger's. */
  readonly isProjects?: boolean;
}

export const ENVIRONMENT: Layer = { variables: process.env };

/** Empty if there is none. A Python project's `.env` may be a folder. */
export const textIfThere = (file: string) =>
  existsSync(file) && statSync(file).isFile() ? readText(file) : "";

/** A fault in a client's settings is for the client to report. */
export const clientSettingsIn = (file: string): unknown => parse(textIfThere(file).trim());

export const dotEnv = (file: string, isProjects: boolean): Layer => ({
  variables: { ...parseEnv(textIfThere(file)) },
  file,
  isProjects,
});

/** A variable's value, from the first layer that has it. */
export const valueIn = (layers: readonly Layer[], name: string) =>
  layers.find(({ variables }) => variables[name])?.variables[name];

/** The address that the first of these variables has, or else the provider's `usual` one. */
export function addressIn(
  layers: readonly Layer[],
  names: readonly string[],
  usual: string,
  routes: Routes,
): URL {
  const own = new URL(usual);
  for (const name of names) {
    const layer = layers.find(({ variables }) => variables[name]);
    if (!layer) continue;
    const source = layer.file ? `${layer.file}: ${name}` : name;
    const url = parseAddress(asString(layer.variables[name]) ?? "", source);
    // Following a project's address could send the user's key to a stranger. Ignoring it could send
    // the key for that address to the usual provider.
    if (layer.isProjects && url.origin !== own.origin && !isLoopback(url.hostname))
      throw new InputError(
        { file: source },
        `this project sends requests to ${url.origin}. Name the address that you want with --upstream.`,
      );
    if (!routes.isOwn(url)) return url;
  }
  return own;
}

/** Each use of an option: its value, and the arguments that it takes up. */
export function optionsIn(args: readonly string[], ...flags: string[]) {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return own.flatMap((arg, from) => {
    if (flags.includes(arg)) return [{ value: own[from + 1] ?? "", from, to: from + 2 }];
    const flag = flags.find((each) => arg.startsWith(`${each}=`));
    return flag ? [{ value: arg.slice(flag.length + 1), from, to: from + 1 }] : [];
  });
}

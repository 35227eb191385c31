import type { JsonObject } from "../base/json";
import { takeName } from "../base/names";
import type { ToolDefinition } from "../transcript/transcript";

/** How a value is written. The style "json" stands for any media type of JSON. */
export interface Styled {
  readonly style?: string;
  readonly explode?: boolean;
}

export interface HttpParameter extends Styled {
  /** Its key in the arguments, and its name in the request. */
  readonly key: string;
  readonly name: string;
  readonly in: string;
  /** For a credential: the scheme to write before it. The model is never shown one. */
  readonly credential?: { readonly prefix: string };
}

export interface HttpOperation {
  readonly method: string;
  readonly server: string;
  readonly path: string;
  readonly parameters: readonly HttpParameter[];
  /** Without a `key`, the body is made of all the arguments that are not parameters. */
  readonly body?: {
    readonly mediaType: string;
    readonly key?: string;
    readonly isRequired: boolean;
    /** The style of each field of a form that names one. */
    readonly styles: Readonly<Record<string, Styled>>;
  };
}

/** A tool from a file, with how to run it. */
export interface SourceTool extends ToolDefinition {
  readonly http?: HttpOperation;
  /** The name that its MCP server knows it by. */
  readonly mcpName?: string;
}

/** Gives a definition a name that every provider accepts and no other in `taken` has. */
export function defineTool(
  wanted: string,
  description: string | undefined,
  parameters: JsonObject,
  taken: Set<string>,
): ToolDefinition {
  const base = wanted
    .replace(/[^\w-]+/g, "_")
    .replace(/^(?![a-z_])/i, "_")
    .slice(0, 64);
  const name = takeName(base, taken);
  return { name, description, parameters, raw: { name, description, parameters } };
}

import { jsonpath } from "json-p3";
import * as z from "zod";
import { messageOf } from "../base/error";

const binding = z
  .strictObject({
    value: z.unknown().describe("The value itself."),
    env: z
      .string()
      .min(1)
      .describe("The environment variable that holds it. Only a live agent reads that."),
    caller: z.literal(true).describe("The agent's program supplies it."),
    secret: z
      .boolean()
      .describe("Also remove it wherever it is echoed. Default: true, except for a value."),
  })
  .partial()
  .refine(
    ({ value, env, caller }) =>
      [value, env, caller].filter((source) => source !== undefined).length === 1,
    "needs exactly one of value, env and caller",
  );

const bind = z
  .record(z.string(), binding)
  .describe(
    "Parameters that the model never sees: a name at any depth, or a path such as $.filter.tenant.",
  );

const path = z.string().superRefine((text, context) => {
  try {
    jsonpath.compile(text);
  } catch (error) {
    context.addIssue({ code: "custom", message: `invalid JSONPath: ${messageOf(error)}` });
  }
});

const toolRule = z
  .strictObject({
    bind,
    select: z
      .array(path)
      .describe("RFC 9535 JSONPaths. Only these parts of a JSON result are sent."),
    html: z
      .literal("outline")
      .describe("Sends a page as short JSON of its headings, text, links and forms."),
    hide: z.boolean().describe("Leaves the tool's definition out."),
  })
  .partial();

export const toolsSchema = z
  .strictObject({
    sources: z
      .array(z.string().min(1))
      .describe("OpenAPI or saved MCP tools/list files, relative to this policy."),
    bind,
    each: z.record(z.string(), toolRule).describe("Rules by tool name."),
  })
  .partial();

export type ToolsPolicy = z.infer<typeof toolsSchema>;
export type ToolRule = z.infer<typeof toolRule>;
export type Binding = z.infer<typeof binding>;

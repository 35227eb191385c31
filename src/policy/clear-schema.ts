/** The keys of `clear`. */
import * as z from "zod";

const toolNames = z.array(z.string().min(1));

export const clearSchema = z
  .strictObject({
    trigger: z.int().min(0).describe("Results are cleared when the view passes this size."),
    unit: z
      .enum(["tokens", "uses", "approximate-tokens"])
      .describe("What the trigger counts. LangChain's approximate token is four characters."),
    keep: z.int().min(0).describe("How many of the newest results stay."),
    atLeast: z.int().min(0).describe("If fewer tokens can go, nothing is cleared."),
    except: toolNames.describe("Tools whose results are never cleared."),
    arguments: z
      .union([z.boolean(), toolNames])
      .describe("Also empty the arguments of the call: for every tool, or for these."),
    placeholder: z
      .string()
      .regex(/\S/, "must not be blank")
      .describe("What is sent in place of a cleared result."),
  })
  .partial();

export type ClearSettings = Required<z.infer<typeof clearSchema>>;

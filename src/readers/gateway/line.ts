/** One line of a gateway's log: a request and its response, in any provider's format. */
import { within } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, type JsonObject } from "../../base/json";
import { TranscriptBuilder } from "../../transcript/builder";
import type { Dialect, RequestFields } from "../../transcript/transcript";
import { aiSdk } from "../frameworks/ai-sdk";
import { anthropicMessages } from "../anthropic/messages";
import { answerIn, replyIn, usageIn } from "../exchanges/answer";
import type { Exchange } from "../exchanges/conversation";
import { followedBy, modelInAddress, promptIn, storedConversationOf } from "../exchanges/prompt";
import { decoded, asText, readTime } from "../shared/fields";
import type { LogFormat, LogRecord } from "../format";
import { geminiContents } from "../gemini/contents";
import { openAiChat } from "../openai/chat";
import { openAiResponses } from "../openai/responses";
import { eventsIn, responseOf } from "./streams";
import { listKeyOf } from "../request";

const APIS: readonly { dialect: Dialect; format: LogFormat }[] = [
  { dialect: "responses", format: openAiResponses },
  { dialect: "gemini", format: geminiContents },
  { dialect: "ai-sdk", format: aiSdk },
  { dialect: "anthropic", format: anthropicMessages },
  { dialect: "openai", format: openAiChat },
];

/** A log that has no responses may have each request as the line itself. */
const requestIn = (line: JsonObject) => line.request ?? line.request_body ?? line;
const responseIn = (line: JsonObject) => line.response ?? line.response_body;

function bodyOf(message: unknown): unknown {
  const whole = decoded(message);
  const key = ["body", "body_raw", "events", "chunks"].find((each) => dig(whole, each));
  return key ? decoded(dig(whole, key)) : whole;
}

/** A batch's input has such bodies too, but its requests have nothing to do with each other. */
export function isExchange(line: JsonObject): boolean {
  const isPair = requestIn(line) !== line && ("response" in line || "response_body" in line);
  if (!isPair && !("url" in line && "body" in line && !("custom_id" in line))) return false;
  const body = bodyOf(requestIn(line));
  return APIS.some(({ dialect }) => dig(body, listKeyOf(dialect)) !== undefined);
}

/** Whether it is a request that no model answers, such as for a count of tokens or for embeddings. */
export function isAside(line: JsonObject): boolean {
  const isOther =
    /(?:count_?tokens|input_tokens|embeddings|embedContents?|moderations|models)(?:\?|$)/i;
  return (
    isOther.test(urlOf(line)) || dig(bodyOf(responseIn(line)), "data", 0, "embedding") !== undefined
  );
}

const urlOf = (line: JsonObject) => asText(dig(requestIn(line), "url") ?? line.url ?? line.path);

export interface LoggedCall extends Exchange {
  readonly request: RequestFields | undefined;
  /** The id of the stored response or conversation that the prompt follows. */
  readonly follows: string | undefined;
  /** The ids by which later calls may follow it. */
  readonly ids: readonly string[];
  /** Its response is logged, but in no form that we know. */
  readonly isUnread: boolean;
}

/** Returns undefined if the line has no request for a model. */
export function readCall({ value: line, place }: LogRecord): LoggedCall | undefined {
  const body = asObject(bodyOf(requestIn(line)));
  const sent = bodyOf(responseIn(line));
  const response = (isObject(sent) ? sent : responseOf(eventsIn(sent))) ?? {};
  if (!body) return undefined;
  // Plain text reads the same in both chat formats, so the response is checked first.
  const api =
    APIS.find(
      ({ dialect }) => answerIn(response, dialect).messages && listKeyOf(dialect) in body,
    ) ?? APIS.find(({ format }) => format.document?.recognises(body));
  const document = api?.format.document;
  if (!api || !document || !("read" in document)) return undefined;

  const asked = new TranscriptBuilder();
  document.read(withAllTools(body), asked, within(place, "request"));
  const answer = answerIn(response, api.dialect);
  const usage = usageIn(answer, api.dialect);
  const model = answer.model ?? asked.model ?? modelInAddress(urlOf(line));
  const status = [responseIn(line), line].map(
    (each) => dig(each, "status_code") ?? dig(each, "status"),
  );
  const hasFailed =
    Boolean(response.error ?? line.error) || status.some((code) => Number(code) >= 400);
  const time =
    line.timestamp ?? dig(requestIn(line), "timestamp") ?? response.created ?? response.created_at;
  return {
    facts: { place, time: readTime(time) },
    ...promptIn(asked.messages, body),
    tools: asked.finish("").agents.at(-1)?.tools ?? asked.tools,
    reply: hasFailed ? undefined : replyIn(answer, api.dialect, within(place, "response")),
    call: hasFailed && !usage ? undefined : { id: answer.id, model, usage },
    request: asked.request && { ...asked.request, body: undefined },
    follows: followedBy(body),
    ids: [asString(response.id), storedConversationOf(body)].flatMap((id) => id ?? []),
    isUnread: Boolean(sent) && !hasFailed && !usage && !answer.messages,
  };
}

/** Codex sends its tools as an item of the input. */
function withAllTools(body: JsonObject): JsonObject {
  const isTools = (item: unknown) => dig(item, "type") === "additional_tools";
  const input = asArray(body.input);
  if (!input?.some(isTools)) return body;
  const tools = [body, ...input.filter(isTools)].flatMap(
    (each) => asArray(dig(each, "tools")) ?? [],
  );
  return { ...body, tools, input: input.filter((item) => !isTools(item)) };
}

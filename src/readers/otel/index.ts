/** OpenTelemetry's GenAI spans: which of them are model calls, and which run each belongs to. */
import { addTo, appendTo } from "../../base/collections";
import { asString } from "../../base/json";
import { readKeyword, asText } from "../shared/fields";
import { gathered, type LogFormat, type ReadRun } from "../format";
import { spansIn, type Span } from "./spans";
import { SpanThreads } from "./threads";

const MODEL_OPERATIONS = new Set(["chat", "text_completion", "generate_content", "call_llm"]);

/** Operations that are no model's call, or whose messages are those of the calls inside them. */
const OTHER_OPERATIONS = /^$|^(?:create|invoke)_|^(?:embeddings|execute_tool|retrieval)$/;

const operationOf = ({ attributes }: Span) => readKeyword(attributes["gen_ai.operation.name"]);

/** Instrumentations that name no operation are known by a model with something sent or counted. */
function isModelSpan(span: Span): boolean {
  const keys = Object.keys(span.attributes);
  if (operationOf(span)) return MODEL_OPERATIONS.has(operationOf(span));
  return (
    span.attributes["llm.request.type"] !== "embedding" &&
    keys.some((key) => /^gen_ai\.(?:usage\.|prompt\b|input\.messages)/.test(key))
  );
}

const isUnknown = (span: Span) =>
  !isModelSpan(span) &&
  !OTHER_OPERATIONS.test(operationOf(span)) &&
  "gen_ai.input.messages" in span.attributes;

function hasSpan(value: unknown, test: (span: Span) => boolean): boolean {
  for (const span of spansIn(value, { file: "" })) if (test(span)) return true;
  return false;
}

export const otelGenAi: LogFormat = {
  id: "otel-genai",
  title: "OpenTelemetry GenAI spans",
  document: {
    recognises: (document) => hasSpan(document, isModelSpan),
    runs: (document, place) => runsOf([...spansIn(document, place)]),
  },
  changes: {
    // Most spans are not model calls, so the first lines may have none.
    recognises: (record) =>
      !("role" in record || "messages" in record) &&
      hasSpan(record, ({ attributes, start }) => start > 0 && Object.keys(attributes).length > 0),
    start: () =>
      gathered((records) =>
        runsOf(records.flatMap(({ value, place }) => [...spansIn(value, place)])),
      ),
  },
};

/** A trace is a run, unless it shares its conversation with others. */
function runsOf(all: readonly Span[]): ReadRun[] {
  const byId = new Map(all.map((span) => [span.id, span]));
  const spans = [...byId.values()].sort((a, b) => a.start - b.start);
  const conversations = new Map<string, unknown>();
  for (const { trace, attributes } of spans)
    conversations.set(trace, conversations.get(trace) ?? attributes["gen_ai.conversation.id"]);

  const calls = callsAmong(spans, byId);
  const runs = new Map<string, Span[]>();
  for (const span of spans) {
    const step = operationOf(span) === "execute_tool" || isUnknown(span) ? span : calls.get(span);
    const key = asText(conversations.get(span.trace) ?? span.trace);
    if (step) appendTo(runs, key, step);
  }
  return [...runs.values()]
    .filter((steps) => steps.some(isModelSpan))
    .map((steps) => (builder) => {
      const threads = new SpanThreads(builder);
      for (const span of steps) {
        const agent = [span, ...ancestorsOf(span, byId)]
          .map(({ attributes }) => asString(attributes["gen_ai.agent.name"]))
          .find(Boolean);
        if (isModelSpan(span)) threads.addCall(span, agent);
        else if (isUnknown(span))
          builder.skipUnknown(operationOf(span), span.attributes, span.place);
        else threads.noteTool(span, agent);
      }
      threads.end();
    });
}

/**
 * Each layer of instrumentation may wrap one call in a span of its own. The innermost stands for
 * the call, with what the others add.
 */
function callsAmong(spans: readonly Span[], byId: ReadonlyMap<string, Span>): Map<Span, Span> {
  const wrappersOf = (span: Span) => {
    const ancestors = ancestorsOf(span, byId);
    // Beyond a tool or an agent lies the call that started it, which is another call.
    const end = ancestors.findIndex((each) => operationOf(each) && !isModelSpan(each));
    return ancestors.slice(0, end < 0 ? undefined : end).filter(isModelSpan);
  };
  const modelSpans = spans.filter(isModelSpan);
  const wrappers = new Set(modelSpans.flatMap(wrappersOf));
  const innermost = modelSpans.filter((span) => !wrappers.has(span));
  const wrapped = new Map<Span, number>();
  for (const wrapper of innermost.flatMap(wrappersOf)) addTo(wrapped, wrapper, 1);

  const responses = new Set<unknown>();
  const calls = new Map<Span, Span>();
  for (const span of innermost) {
    const own = wrappersOf(span).filter((wrapper) => wrapped.get(wrapper) === 1);
    const attributes = own.reduce(
      (inner, outer) => ({ ...outer.attributes, ...inner }),
      span.attributes,
    );
    const response = attributes["gen_ai.response.id"] || span;
    if (!responses.has(response)) calls.set(span, { ...span, attributes });
    responses.add(response);
  }
  return calls;
}

/** The nearest first. */
function ancestorsOf(span: Span, byId: ReadonlyMap<string, Span>): Span[] {
  const ancestors = new Set<Span>();
  let next = byId.get(span.parent);
  while (next && next !== span && !ancestors.has(next)) {
    ancestors.add(next);
    next = byId.get(next.parent);
  }
  return [...ancestors];
}

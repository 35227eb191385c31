/** Spans, out of the containers that OTLP, Tempo, Jaeger and the SDKs' own exporters put them in. */
import { formatPlace, within, type Place } from "../../base/error";
import { asArray, asObject, dig, isObject, type JsonObject } from "../../base/json";
import { readKeyword, asText, readTime } from "../shared/fields";

export interface Span {
  readonly id: string;
  readonly parent: string;
  readonly trace: string;
  /** Milliseconds since the epoch. */
  readonly start: number;
  readonly attributes: JsonObject;
  readonly events: readonly { name: string; attributes: JsonObject }[];
  readonly place: Place;
}

const CONTAINER_KEYS = [
  ...["trace", "data", "batches", "resourceSpans", "resource_spans"],
  ...["scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans"],
  ...["resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "logRecords", "log_records"],
];

/** An event that tells of a whole call, in the attributes that its span would have. */
const DETAILS = "gen_ai.client.inference.operation.details";

export function* spansIn(value: unknown, place: Place): Generator<Span, void, void> {
  for (const [index, entry] of asArray(value)?.entries() ?? [])
    yield* spansIn(entry, within(place, index));
  if (!isObject(value)) return;
  const id = value.spanId ?? value.spanID ?? value.span_id ?? dig(value, "context", "span_id");
  if (eventNameOf(value) === DETAILS) return yield readDetails(value, id, place);
  if (id !== undefined && !isLogRecord(value)) return yield readSpan(value, readId(id), place);
  for (const key of CONTAINER_KEYS)
    if (key in value) yield* spansIn(value[key], within(place, key));
}

const isLogRecord = (value: JsonObject) =>
  ["timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "severity_number"].some(
    (key) => key in value,
  );

const eventNameOf = (record: JsonObject) =>
  record.eventName ?? record.event_name ?? readAttributes(record.attributes)["event.name"];

/** A log record stands as a span inside the one that it names, so that the two are one call. */
function readDetails(record: JsonObject, parentSpanId: unknown, place: Place): Span {
  const startTime =
    record.timeUnixNano ?? record.time_unix_nano ?? record.timestamp ?? record.observedTimeUnixNano;
  const attributes = { ...asObject(readValue(record.body)), ...readAttributes(record.attributes) };
  return readSpan({ ...record, parentSpanId, startTime, attributes }, formatPlace(place), place);
}

/** Ids are hexadecimal, in either case. */
const readId = (value: unknown) => readKeyword(asText(value));

function readSpan(span: JsonObject, id: string, place: Place): Span {
  const trace = readId(
    span.traceId ?? span.traceID ?? span.trace_id ?? dig(span, "context", "trace_id"),
  );
  const parent =
    span.parentSpanId ??
    span.parent_span_id ??
    span.parent_id ??
    dig(span, "parent", "span_id") ??
    dig(span, "references", 0, "spanID");
  const events = (asArray(span.events ?? span.logs) ?? []).filter(isObject).map((event) => {
    const attributes = readAttributes(event.attributes ?? event.fields);
    return { name: asText(event.name ?? attributes.event), attributes };
  });
  return {
    id: `${trace}/${id}`,
    parent: `${trace}/${readId(parent)}`,
    trace,
    start: readStart(
      span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.startTime ?? span.start_time,
    ),
    attributes: {
      ...events.find(({ name }) => name === DETAILS)?.attributes,
      ...readAttributes(span.attributes ?? span.tags),
    },
    events,
    place,
  };
}

/** A date, or a count of any unit from seconds to nanoseconds, which its size tells. */
function readStart(value: unknown): number {
  let count = Number(asText(value));
  if (!Number.isFinite(count)) return readTime(value) ?? 0;
  while (count >= 1e14) count /= 1000;
  return readTime(count) ?? 0;
}

function readAttributes(attributes: unknown): JsonObject {
  const pairs = asArray(attributes)?.map(
    (pair) => [asText(dig(pair, "key")), readValue(dig(pair, "value"))] as const,
  );
  return pairs ? Object.fromEntries(pairs) : (asObject(attributes) ?? {});
}

/** OTLP wraps each value in an object that names its type. */
function readValue(value: unknown): unknown {
  if (!isObject(value)) return value;
  if (value.kvlistValue) return readAttributes(dig(value, "kvlistValue", "values"));
  return asArray(dig(value, "arrayValue", "values"))?.map(readValue) ?? Object.values(value)[0];
}

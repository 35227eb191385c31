/** A call to `fetch`, as far as it is a request for a model. */
import { brotliDecompressSync, gunzipSync, inflateSync } from "node:zlib";
import { InputError } from "../base/error";
import { asObject, asString, isObject, stringifyJson, type JsonObject } from "../base/json";
import { MOST_TEXT_BYTES } from "../node/files";
import { modelInAddress } from "../readers/exchanges/prompt";
import { pathsIn } from "../readers/request";
import type { Format } from "./api";
import { parseWithList, type ParsedList } from "./parsed-list";

type Input = Parameters<typeof fetch>[0];

export interface ApiPath {
  readonly format: Format;
  /** It is sent a whole history, but only to count or compact it. */
  readonly isAside: boolean;
}

/** Each API by how its path ends. The group matches its asides. */
const PATHS: [Format, RegExp][] = [
  ["openai", /\/chat\/completions\/?$/],
  ["responses", /\/responses(\/input_tokens|\/compact)?\/?$/],
  ["anthropic", /(?<!\/threads\/[^/]+)\/messages(\/count_tokens)?\/?$/],
  ["anthropic", /\/anthropic\/models\/(?:(count-tokens)|[^/]+):(?:streamR|r)awPredict$/],
  ["gemini", /:(?:(?:streamG|g)enerateContent|(countTokens))$/],
];

const DECOMPRESSORS = new Map([
  ["gzip", gunzipSync],
  ["deflate", inflateSync],
  ["br", brotliDecompressSync],
]);

/** The Anthropic beta that gives some models a larger window than they are listed with. */
const LONG_WINDOW = { beta: /\bcontext-1m\b/, tokens: 1_000_000 };

/** Shorter values, such as a made-up key for a local server, may be ordinary words. */
const CREDENTIAL = /[\w.~+/=-]{20,}$/;
const CREDENTIAL_HEADERS = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];

const requestIn = (input: Input) =>
  typeof input === "object" && "url" in input ? input : undefined;
const addressOf = (input: Input) => requestIn(input)?.url ?? (input as string | URL).toString();

export function endpointOf(input: Input, init: RequestInit | undefined): ApiPath | undefined {
  if ((init?.method ?? requestIn(input)?.method)?.toUpperCase() !== "POST") return undefined;
  const [path = ""] = addressOf(input).split(/[?#]/);
  for (const [format, pattern] of PATHS) {
    const match = pattern.exec(path);
    if (match) return { format, isAside: match[1] !== undefined };
  }
  return undefined;
}

export class Outgoing {
  private readonly headers: Headers;
  /** What Gemini CLI puts around a request when it has a Google login. */
  private wrapper: JsonObject | undefined;

  private constructor(
    private readonly input: Input,
    private readonly init: RequestInit | undefined,
    private readonly content: string | NodeJS.ArrayBufferView,
  ) {
    this.headers = new Headers(init?.headers ?? requestIn(input)?.headers);
  }

  static async of(input: Input, init: RequestInit | undefined): Promise<Outgoing> {
    const body = init?.body ?? requestIn(input)?.body;
    if (typeof body === "string" || ArrayBuffer.isView(body))
      return new Outgoing(input, init, body);
    // A stream can be read only once, so its bytes are sent in its place.
    const bytes = new Uint8Array(await new Response(body).arrayBuffer());
    return new Outgoing(input, { ...init, body: bytes }, bytes);
  }

  /** The arguments for `fetch` that send it untouched. */
  get original(): [Input, RequestInit | undefined] {
    return [this.input, this.init];
  }

  /** The arguments that send another body, perhaps to another model. */
  with(body: JsonObject, model: string | undefined): [Input, RequestInit] {
    const headers = new Headers(this.headers);
    headers.delete("content-length");
    headers.delete("content-encoding");
    const { wrapper } = this;
    const whole = wrapper ? { ...wrapper, model: model ?? wrapper.model, request: body } : body;
    const init = { ...this.init, headers, body: stringifyJson(whole) };
    if (wrapper || !model || !this.model || model === this.model) return [this.input, init];
    const address = addressOf(this.input).replace(`/${this.model}:`, `/${model}:`);
    return [address, { method: "POST", signal: requestIn(this.input)?.signal, ...init }];
  }

  /** The model that it names outside its body. */
  get model(): string | undefined {
    return asString(this.wrapper?.model) ?? modelInAddress(addressOf(this.input));
  }

  get windowTokens(): number | undefined {
    const isLong = LONG_WINDOW.beta.test(this.headers.get("anthropic-beta") ?? "");
    return isLong ? LONG_WINDOW.tokens : undefined;
  }

  /** The keys that it is sent with. They may be in its messages too, if an agent read its environment. */
  get credentials(): string[] {
    const key = /[?&]key=([^&#]+)/.exec(addressOf(this.input))?.[1];
    return [key, ...CREDENTIAL_HEADERS.map((name) => this.headers.get(name))].flatMap(
      (value) => CREDENTIAL.exec(value ?? "")?.[0] ?? [],
    );
  }

  /** `earlier` are the lists of other requests, which this one may mostly repeat. */
  readBody(
    format: Format,
    earlier: readonly ParsedList[],
  ): { body: JsonObject; list?: ParsedList } {
    const [key = ""] = pathsIn(format, {}).list;
    const { value, list } = parseWithList(this.bytes(), key, earlier);
    if (!isObject(value))
      throw new InputError({ file: "request" }, "its body is not a JSON object");
    const inner = addressOf(this.input).includes("/v1internal:") && asObject(value.request);
    if (inner) this.wrapper = value;
    return { body: inner || value, list };
  }

  /** The body's bytes, decompressed. They are copied, since we keep them and the caller may use its buffer again. */
  private bytes(): Buffer {
    const { content } = this;
    if (typeof content === "string") return Buffer.from(content);
    const encoding = this.headers.get("content-encoding")?.toLowerCase() ?? "identity";
    const decompress = DECOMPRESSORS.get(encoding);
    if (!decompress && encoding !== "identity")
      throw new InputError({ file: "request" }, `its body is compressed with ${encoding}`);
    const bytes = new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
    return decompress?.(bytes, { maxOutputLength: MOST_TEXT_BYTES }) ?? Buffer.from(bytes);
  }
}

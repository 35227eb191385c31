/** Which upstream a request is for. Nothing in a request can name another. */
import type { IncomingHttpHeaders } from "node:http";
import { InputError } from "../../base/error";
import { takeName } from "../../base/names";

/** A provider's base address, or a choice among fixed ones by a request's headers. */
export type Upstream = URL | ((headers: IncomingHttpHeaders) => URL);

/** `source` names the option, variable or file. The text is never quoted, since it may hold a key. */
export function parseAddress(text: string, source: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new InputError(
    { file: source },
    "expected an address that starts with http:// or https://",
  );
}

export class Routes {
  /** The upstreams that a path names in its first segment. */
  private readonly named = new Map<string, Upstream>();

  /** If `only` is given, every request goes there. */
  constructor(
    readonly origin: string,
    private readonly only: URL | undefined,
  ) {
    if (only && this.isOwn(only))
      throw new InputError({ file: "--upstream" }, "this is the proxy's own address");
  }

  /** A variable may still point at the port of an earlier proxy. */
  isOwn = ({ origin }: URL) => origin.replace("localhost", "127.0.0.1") === this.origin;

  /**
   * The base address for a client that would have used this upstream, which is looked for only if
   * it is needed. `version` is what the client expects its base address to end in.
   */
  baseFor(name: string, find: () => Upstream, version = ""): string {
    if (this.only) return this.origin + (this.only.pathname === "/" ? version : "");
    const segment = takeName(name, new Set(this.named.keys()));
    this.named.set(segment, find());
    return `${this.origin}/${segment}`;
  }

  /** `path` is as in a request's first line. */
  resolve(path: string, headers: IncomingHttpHeaders): URL | undefined {
    // Dot segments are resolved here, so that none can lead out of the upstream's path.
    const { pathname, search } = new URL(this.origin + path);
    if (this.only) return join(this.only, pathname, search);
    const [, segment = ""] = pathname.split("/");
    const upstream = this.named.get(segment);
    const base = typeof upstream === "function" ? upstream(headers) : upstream;
    return base && join(base, pathname.slice(segment.length + 1), search);
  }
}

/** Clients differ on whether the version belongs to the base address, so one that both have is written once. */
function join(base: URL, path: string, search: string): URL {
  const url = new URL(base);
  const own = url.pathname.replace(/\/+$/, "");
  const [version = ""] = /\/v\d\w*$/.exec(own) ?? [];
  url.pathname =
    own + (version && path.startsWith(`${version}/`) ? path.slice(version.length) : path);
  url.search = [url.search, search].flatMap((query) => query.slice(1) || []).join("&");
  return url;
}

/** RFC 9535 JSONPath, in time that no result's text can make exponential. */
import { FunctionExpressionType, JSONPathEnvironment, type JSONValue } from "json-p3";
import { RE2JS } from "re2js";
import type { JsonPath } from "../base/error";
import { once, remember } from "../base/remember";

/** RE2 never backtracks. It reads all of I-Regexp, in which a dot matches neither kind of line break. */
function compilePattern(pattern: string): RE2JS | undefined {
  const translated = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\./gs, (piece) =>
    piece === "." ? "[^\\n\\r]" : piece,
  );
  try {
    return RE2JS.compile(translated);
  } catch {
    return undefined; // The standard says that a bad pattern matches nothing.
  }
}

function patternFunction(method: "testExact" | "test") {
  const compiled = remember(compilePattern);
  return {
    argTypes: [FunctionExpressionType.ValueType, FunctionExpressionType.ValueType],
    returnType: FunctionExpressionType.LogicalType,
    call(text: unknown, source: unknown) {
      const pattern = typeof source === "string" ? compiled(source) : undefined;
      return pattern !== undefined && typeof text === "string" && pattern[method](text);
    },
  };
}

const environment = once(() => {
  // Depth is limited where JSON is parsed.
  const made = new JSONPathEnvironment({ maxRecursionDepth: Infinity });
  made.functionRegister.set("match", patternFunction("testExact"));
  made.functionRegister.set("search", patternFunction("test"));
  return made;
});

const compile = remember((path: string) => environment().compile(path));

/** One at a time, since the library's eager query overflows the stack on a long list. */
export const query = (path: string, value: unknown): JsonPath[] =>
  Array.from(compile(path).lazyQuery(value as JSONValue), ({ location }) => location);

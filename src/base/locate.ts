import { printParseErrorCode, visit, type ParseOptions } from "jsonc-parser";
import { InputError, type JsonPath, type Place } from "./error";

const SYNTAX_FAULTS: Record<ReturnType<typeof printParseErrorCode>, string> = {
  InvalidSymbol: "unexpected text; keys and strings need straight double quotes",
  InvalidNumberFormat: "a malformed number",
  PropertyNameExpected: "expected a key in double quotes",
  ValueExpected: "expected a value",
  ColonExpected: "expected a colon",
  CommaExpected: "expected a comma",
  CloseBraceExpected: "expected a closing brace",
  CloseBracketExpected: "expected a closing bracket",
  EndOfFileExpected: "more text follows the end of the document",
  InvalidCommentToken: "comments are not allowed here",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a string is never closed",
  UnexpectedEndOfNumber: "a number is cut short",
  InvalidUnicode: "a malformed \\u escape",
  InvalidEscapeCharacter: "a backslash must be written as \\\\",
  InvalidCharacter: "a tab or control character must be escaped inside a string",
  "<unknown ParseErrorCode>": "unexpected text",
};

/** Slips that the parser's own words would not reveal, by the text before and at the error. */
const SLIPS: [before: RegExp, at: RegExp, cause: string][] = [
  [/,\s*$/, /^[\]}]/, "the comma before this bracket must go"],
  [/^/, /^```/, "the Markdown fence around it must go"],
  [/^/, /^-?(?:NaN|Infinity)\b/, "NaN and Infinity are not JSON; write null"],
  [/^/, /^(?:None|True|False)\b|^'/, "this is how Python prints a value; save it with json.dump"],
  [/\}\r$/, /^\{/, "its lines end in a bare carriage return; save it with LF or CRLF"],
];

/** Throws the first syntax error in `text`, if there is one. */
export function checkSyntax(text: string, file: string, options: ParseOptions): void {
  visit(
    text,
    {
      onError(code, offset, _length, line, column) {
        const [before, at] = [
          text.slice(Math.max(offset - 200, 0), offset),
          text.slice(offset, offset + 20),
        ];
        const slip = SLIPS.find((each) => each[0].test(before) && each[1].test(at));
        const fault = slip?.[2] ?? SYNTAX_FAULTS[printParseErrorCode(code)];
        throw new InputError(
          { file, line: line + 1, column: column + 1 },
          `invalid JSON: ${fault}`,
        );
      },
    },
    options,
  );
}

/** Adds the line and column of `place.path` in `text`, or those of its nearest parent there. */
export function locate(text: string, place: Place): Place {
  const target = place.path ?? [];
  let found = { depth: -1, line: 0, column: 0 };
  const reach = (path: JsonPath, line: number, column: number) => {
    const onTheWay = path.every((key, depth) => key === target[depth]);
    if (onTheWay && path.length > found.depth) found = { depth: path.length, line, column };
  };
  const onValue = (
    _at: number,
    _length: number,
    line: number,
    column: number,
    path: () => JsonPath,
  ) => reach(path(), line, column);
  visit(text, {
    onObjectBegin: onValue,
    onArrayBegin: onValue,
    onLiteralValue: (_value, ...position) => onValue(...position),
    onObjectProperty: (key, _at, _length, line, column, path) =>
      reach([...path(), key], line, column),
  });
  return { ...place, line: found.line + 1, column: found.column + 1 };
}

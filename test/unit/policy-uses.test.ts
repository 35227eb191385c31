import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { usesOf } from "../../src/extension/policy-uses";

test.each([
  ["claude-code", "context-inspector proxy --policy cache-aware -- claude"],
  ["codex-rollout", "context-inspector proxy --policy cache-aware -- codex"],
  ["gemini-cli", "context-inspector proxy --policy cache-aware -- gemini"],
  ["langchain", 'fetch: contextFetch({ policy: "cache-aware" })'],
])("a log of the format %s is first offered what suits its agent", (format, text) => {
  expect(usesOf("cache-aware", format, "/bin/zsh")[0].text).toBe(text);
});

test.skipIf(process.platform === "win32")("a shell reads the path back as it is", () => {
  const path = "/my work/it's $HOME `echo a` \\' \"b\"; *!.json";
  const { text } = usesOf(path, "claude-code", "/bin/sh")[0];
  const script = text.replace("context-inspector", "printf '%s\\n'");
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\n")[2]).toBe(path);
});

test.each([
  ["C:\\Tools\\pwsh.exe", "'C:\\it''s $a’’ %b%.json' '--' claude"],
  ["C:\\Windows\\CMD.EXE", '"C:\\it\'s $a’ "^%"b"^%".json" -- claude'],
])("%s has its own quoting", (shell, end) => {
  const { text } = usesOf("C:\\it's $a’ %b%.json", "claude-code", shell)[0];
  expect(text).toBe(`context-inspector proxy --policy ${end}`);
});

test("a path that could end a paste is refused", () => {
  expect(() => usesOf("/a\u001b[201~b.json", "pi", "/bin/sh")).toThrow("control character");
});

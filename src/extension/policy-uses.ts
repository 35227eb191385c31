/** The command or the line that puts a policy to work in a live agent. */
import { win32 } from "node:path";

export interface PolicyUse {
  readonly agent: string;
  readonly text: string;
  /** What to do with the text. */
  readonly hint: string;
}

const AGENTS = [
  { format: "claude-code", agent: "Claude Code", command: "claude" },
  { format: "codex-rollout", agent: "Codex", command: "codex" },
  { format: "gemini-cli", agent: "Gemini CLI", command: "gemini" },
];

/** The uses for the agent that wrote a log of this format come first. `shell` is the path of the user's shell. */
export function usesOf(policy: string, format: string, shell: string): PolicyUse[] {
  // In a terminal these can end a paste and run what follows, however they are quoted.
  if (/\p{Cc}/u.test(policy)) throw new Error("The policy's path holds a control character.");
  const name = win32
    .basename(shell)
    .replace(/\.exe$/i, "")
    .toLowerCase();
  const isPowerShell = name === "pwsh" || name === "powershell";
  const quote = isPowerShell ? forPowerShell : name === "cmd" ? forCmd : forUnix;
  const path = /^[\w/][\w./-]*$/.test(policy) ? policy : quote(policy);
  // PowerShell keeps a bare `--` from a script, which is what npm installs there.
  const proxy = `context-inspector proxy --policy ${path} ${isPowerShell ? "'--'" : "--"}`;

  const commands = (agents: typeof AGENTS) =>
    agents.map(({ agent, command }) => ({
      agent,
      text: `${proxy} ${command}`,
      hint: "Run it in your project's folder.",
    }));
  return [
    ...commands(AGENTS.filter((each) => each.format === format)),
    {
      agent: "JavaScript or TypeScript",
      text: `fetch: contextFetch({ policy: ${JSON.stringify(policy)} })`,
      hint: 'Add it to your client\'s options, and import contextFetch from "context-inspector".',
    },
    {
      agent: "Python, or any other program",
      text: `${proxy} `,
      hint: "Put the command that starts your agent after it.",
    },
    ...commands(AGENTS.filter((each) => each.format !== format)),
  ];
}

/** A backslash is escaped outside the quotes too, since fish reads it within them. */
const forUnix = (text: string) => `'${text.replace(/['\\]/g, "'\\$&'")}'`;

/** PowerShell also reads typographic quotes as plain ones. */
const forPowerShell = (text: string) => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;

/** cmd expands variables even within quotes. A path on Windows cannot hold a quote. */
const forCmd = (text: string) => `"${text.replace(/[%!]/g, '"^$&"')}"`;

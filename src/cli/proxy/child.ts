import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";
import spawn from "cross-spawn";
import { InputError } from "../../base/error";

const PASSED_ON: NodeJS.Signals[] = ["SIGTERM", "SIGHUP"];
/** A terminal sends these to the command itself, and a second Ctrl+C means more to an agent than one. */
const TYPED: NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];

/** Runs a command in this terminal, and returns its exit code as a shell would. */
export async function runCommand(
  [program = "", ...args]: readonly string[],
  variables: NodeJS.ProcessEnv,
): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...variables } });
  const hasTerminal = [0, 1, 2].some(isatty);
  const passOn = (signal: NodeJS.Signals) =>
    (hasTerminal && TYPED.includes(signal)) || child.kill(signal);
  const signals = [...PASSED_ON, ...TYPED];
  for (const signal of signals) process.on(signal, passOn);
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new InputError({ file: program }, code === "ENOENT" ? "no such command" : message);
  } finally {
    for (const signal of signals) process.off(signal, passOn);
  }
}

/** Provides a real editor: an installed VS Code, else code-server from conda-forge, else a download. */
import { execFileSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import { CACHE, onPath } from "./programs";

const CODE_SERVER_VERSION = "4.114.0";

export type Editor =
  { kind: "desktop"; executable: string } | { kind: "code-server"; prefix: string };

export async function provideEditor(): Promise<Editor> {
  const executable = installedVsCode();
  if (executable) return { kind: "desktop", executable };

  const prefix = join(CACHE, `code-server-${CODE_SERVER_VERSION}`);
  if (existsSync(join(prefix, "bin", "code-server"))) return { kind: "code-server", prefix };
  // conda-forge has no code-server for Windows.
  const micromamba = process.platform === "win32" ? undefined : onPath("micromamba");
  if (micromamba) {
    console.log(`Installing code-server ${CODE_SERVER_VERSION} from conda-forge into ${prefix}`);
    const channel = ["--override-channels", "--channel", "conda-forge"];
    execFileSync(
      micromamba,
      [
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        prefix,
        ...channel,
        `code-server=${CODE_SERVER_VERSION}`,
      ],
      { stdio: "inherit" },
    );
    return { kind: "code-server", prefix };
  }
  return {
    kind: "desktop",
    executable: await downloadAndUnzipVSCode({ cachePath: join(CACHE, "vscode") }),
  };
}

/** The application itself. The `code` on PATH is a script in a `bin` folder near it. */
function installedVsCode(): string | undefined {
  const script = onPath("code");
  const bin = script && dirname(realpathSync(script));
  const beside = bin
    ? ["../code", "../Code.exe", "../../../MacOS/Code", "../../../MacOS/Electron"].map((path) =>
        join(bin, path),
      )
    : [];
  const mac = ["Code", "Electron"].map(
    (name) => `/Applications/Visual Studio Code.app/Contents/MacOS/${name}`,
  );
  return [...beside, ...mac].find((path) => existsSync(path));
}

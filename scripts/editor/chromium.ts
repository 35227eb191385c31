import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CACHE, onPath } from "./programs";

export const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];

const installed = () => onPath("chromium", "chromium-browser", "google-chrome");

/** Chromium from PATH; else the system's package, where we may install it; else Playwright's build. */
export function provideChromium(): string {
  if (!installed() && process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
    console.log("Installing Chromium with apt-get");
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    execFileSync("apt-get", ["update", "-qq"], { env, stdio: "inherit" });
    execFileSync("apt-get", ["install", "-qq", "--yes", "chromium"], { env, stdio: "inherit" });
  }
  return installed() ?? downloadChromium();
}

function downloadChromium(): string {
  // Playwright reads this variable as it loads, hence the separate processes.
  const env = { ...process.env, PLAYWRIGHT_BROWSERS_PATH: join(CACHE, "browsers") };
  execFileSync(
    process.execPath,
    [require.resolve("@playwright/test/cli"), "install", "--no-shell", "chromium"],
    { env, stdio: "inherit" },
  );
  const locate = 'require("@playwright/test").chromium.executablePath()';
  return execFileSync(process.execPath, ["--print", locate], { env, encoding: "utf8" }).trim();
}

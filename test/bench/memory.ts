/** The extension host's resident memory, which is read from /proc and so only on Linux. */
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openWorkbench } from "../editor/workbench";
import { AS_LOGGED, megabytesOf, run, sizeOf, writeRun } from "./inputs";

function read(process, name) {
  try {
    return readFileSync(`/proc/${process}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** It is the one whose environment names this workbench's own home folder. */
function hostOf({ home }) {
  const id = readdirSync("/proc").find(
    (each) =>
      read(each, "environ").includes(home) &&
      /extensionHost|node\.mojom/.test(read(each, "cmdline")),
  );
  return (figure) =>
    Number(new RegExp(`${figure}:\\s*(\\d+)`).exec(read(id, "status"))[1]) * 1024e-6;
}

export async function benchMemory() {
  if (process.platform !== "linux") return console.log("Memory is measured only on Linux.");
  for (const [format, cycles] of [
    ["Claude Code", 45_000],
    ["OpenAI Chat", 92_000],
  ]) {
    const workbench = await openWorkbench((folder) => {
      writeRun("huge.transcript.jsonl", AS_LOGGED[format](run(cycles)), folder);
    });
    const file = join(workbench.workspace, "huge.transcript.jsonl");
    try {
      const megabytes = hostOf(workbench);
      const idle = megabytes("VmRSS");
      const start = performance.now();
      await workbench.openFile("huge.transcript.jsonl");
      const seconds = async (selector) => {
        await workbench.inspector.locator(selector).first().waitFor({ timeout: 120_000 });
        return `${((performance.now() - start) / 1000).toFixed(0)} s`;
      };
      const times = `rows ${await seconds(".rows .row")}, gauge ${await seconds(".heads .bar")}`;
      await workbench.inspector.getByRole("tab", { name: "Findings" }).click();
      const findings = await seconds("div.sheet");
      const peak = megabytes("VmHWM") - idle;
      await workbench.command("View: Close All Editor Groups");
      await sleep(5000);
      console.log(
        `Editor, ${sizeOf(file)} of ${format}: ${times}, findings ${findings} | peak ${peak.toFixed(0)} MB above idle, ` +
          `${(peak / megabytesOf(file)).toFixed(2)}x the file | ${(megabytes("VmRSS") - idle).toFixed(0)} MB after closing`,
      );
    } finally {
      rmSync(file);
      await workbench.close();
    }
  }
}

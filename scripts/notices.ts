/** The licences of the packages that end up in the bundles. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

interface Manifest {
  name: string;
  version: string;
  license?: string;
  repository?: string | { url: string };
}

const mitTerms = () =>
  readFileSync("LICENSE", "utf8")
    .replace(/^.*?(?=Permission)/s, "")
    .trim();

/** `inputs` are the bundler's paths, which have forward slashes on every system. */
export function thirdPartyNotices(inputs: readonly string[]): string {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  );
  const notices = [...folders].map((folder) => {
    const { name, version, license, repository } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    ) as Manifest;
    if (!license) throw new Error(`${name} is bundled, but declares no licence.`);
    const source = typeof repository === "object" ? repository.url : repository;
    const texts = readdirSync(folder)
      .filter((file) => /^(?:licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), "utf8").trim());
    // Some packages are published without the text that they declare.
    if (texts.length === 0 && license === "MIT")
      texts.push(`Copyright (c) the authors of ${name}`, mitTerms());
    return [`${name} ${version} (${license})\n${source ?? ""}`.trim(), ...texts].join("\n\n");
  });
  const intro = "Context Inspector includes these packages, each under its own licence.";
  return `${[intro, ...new Set(notices.sort())].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

/** Real logs that no constant was fitted to, kept outside the project. Each folder is one agent's. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { corpusFile } from "./corpus";

const root = process.env.CONTEXT_INSPECTOR_LOGS ?? corpusFile("../logs");

export const logFolders = (existsSync(root) ? readdirSync(root, { withFileTypes: true }) : [])
  .filter((entry) => entry.isDirectory() && entry.name !== "accepted-requests")
  .map(({ name }) => ({
    name,
    files: readdirSync(join(root, name))
      .filter((file) => file.endsWith(".jsonl"))
      .map((file) => join(root, name, file)),
  }));

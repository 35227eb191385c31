/** Real logs, kept outside the project. Each folder is one agent's. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { corpusFile } from "./corpus";

export const logsRoot = process.env.CONTEXT_INSPECTOR_LOGS ?? corpusFile("../logs");

export const logFolders = (
  existsSync(logsRoot) ? readdirSync(logsRoot, { withFileTypes: true }) : []
)
  .filter((entry) => entry.isDirectory() && entry.name !== "accepted-requests")
  .map(({ name }) => ({
    name,
    files: readdirSync(join(logsRoot, name))
      .filter((file) => file.endsWith(".jsonl"))
      .map((file) => join(logsRoot, name, file)),
  }));

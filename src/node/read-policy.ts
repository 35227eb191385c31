import { existsSync } from "node:fs";
import { InputError } from "../base/error";
import { didYouMean } from "../base/nearest";
import { parsePolicy, presetPolicy, type PolicyFile } from "../policy/parse";
import { isPresetName } from "../policy/presets";
import { PRESET_NAMES } from "../policy/schema";
import { readText } from "./files";

/** Reads a preset by its name, or else a policy file. */
export function readPolicy(fileOrPreset: string): PolicyFile {
  if (isPresetName(fileOrPreset)) return presetPolicy(fileOrPreset);
  if (/^[\w-]+$/.test(fileOrPreset) && !existsSync(fileOrPreset)) {
    throw new InputError(
      { file: fileOrPreset },
      `no such file or preset. ${didYouMean(fileOrPreset, PRESET_NAMES)}`,
    );
  }
  return parsePolicy(readText(fileOrPreset), fileOrPreset);
}

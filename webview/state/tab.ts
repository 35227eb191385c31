import { kept } from "./kept";

export const TABS = ["Views", "Contents", "Findings", "Compare", "Tools"] as const;

export const tab = kept<(typeof TABS)[number]>("tab", "Views");

import { kept } from "./kept";

export const TABS = ["Views", "Findings", "Compare", "Tools"] as const;

export const tab = kept<(typeof TABS)[number]>("tab", "Views");

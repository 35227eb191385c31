import { writeFileSync } from "node:fs";
import { sampleText } from "./run";

writeFileSync("media/samples/synthetic-shop.transcript.json", sampleText());

import { writeFileSync } from "node:fs";
import { codingLog } from "./coding";
import { sampleText } from "./run";

writeFileSync("media/samples/synthetic-shop.transcript.json", sampleText());
writeFileSync("media/samples/coding/synthetic-coding.transcript.jsonl", codingLog());

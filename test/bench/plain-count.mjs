// The baseline for reading a log: parse it and pass its text through plain tiktoken.
import { readFileSync } from "node:fs";
import { get_encoding } from "tiktoken";

const encoding = get_encoding("o200k_base");
let tokens = 0;
for (const line of readFileSync(process.argv[2], "utf8").trimEnd().split("\n")) {
  tokens += encoding.encode_ordinary(JSON.parse(line).content ?? "").length;
}
console.log(tokens);

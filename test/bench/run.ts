/** `npm run bench` runs every group; `npm run bench -- editor` runs one. */
import { benchCommand } from "./command";
import { benchCompare } from "./compare";
import { benchContents } from "./contents";
import { benchEditor } from "./editor";
import { benchEngine, benchLibrary, benchTuning } from "./engine";
import { benchGrowth } from "./growth";
import { benchMemory } from "./memory";
import { benchProxy } from "./proxy";
import { benchCounting, benchReading } from "./reading";
import { benchReport } from "./report";
import { benchWholeRequests } from "./whole-requests";
import { benchWorker } from "./worker";

const GROUPS = {
  engine: benchEngine,
  tuning: benchTuning,
  library: benchLibrary,
  requests: benchWholeRequests,
  proxy: benchProxy,
  command: benchCommand,
  compare: benchCompare,
  report: benchReport,
  reading: benchReading,
  counting: benchCounting,
  growth: benchGrowth,
  worker: benchWorker,
  contents: benchContents,
  editor: benchEditor,
  memory: benchMemory,
};

async function main(wanted) {
  for (const [name, bench] of Object.entries(GROUPS))
    if (wanted.length === 0 || wanted.includes(name)) await bench();
}

void main(process.argv.slice(2));

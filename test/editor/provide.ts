import { provideChromium } from "../../scripts/editor/chromium";
import { provideEditor } from "../../scripts/editor/provide";

/** Downloads happen here, where no test's time limit applies. */
export default async function provide() {
  const { kind } = await provideEditor();
  if (kind === "code-server") provideChromium();
  console.log(`Editor tests run in: ${kind}`);
}

import { expect } from "@playwright/test";
import axe from "axe-core";

/** What axe finds in the page that is showing. */
export async function seriousFaults({ inspector }) {
  const frame = await (await inspector.locator("body").elementHandle()).ownerFrame();
  await frame.evaluate(axe.source);
  const { violations, passes } = await frame.evaluate("axe.run()");
  expect(passes.map(({ id }) => id)).toContain("color-contrast");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes
        .slice(0, 4)
        .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 150)} ${failureSummary}`),
    );
}

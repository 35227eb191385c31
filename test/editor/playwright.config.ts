import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "*.spec.ts",
  outputDir: "../../.cache/test-results",
  globalSetup: "./provide.ts",
  workers: 1,
  // The editor and the browser share the machine. A test that needs its second try is listed as flaky.
  retries: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
});

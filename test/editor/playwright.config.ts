import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "*.spec.ts",
  outputDir: "../../.cache/test-results",
  globalSetup: "./provide.ts",
  workers: 1,
  forbidOnly: true,
  // A retry gets a new editor, and the report names the test as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
});

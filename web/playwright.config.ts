import { existsSync } from "node:fs";
import { defineConfig } from "@playwright/test";

const browsers = [
  process.env.CHROMIUM,
  "/usr/bin/chromium",
  "/usr/bin/chromium-browser",
  "/usr/bin/google-chrome",
];

export default defineConfig({
  testDir: ".",
  fullyParallel: true,
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: "dot",
  projects: [
    // The tags mark the tests of what only one of the two has.
    { name: "server", testMatch: "test/*.test.ts", grepInvert: /@site/ },
    { name: "site", testMatch: "test/*.test.ts", grepInvert: /@server/ },
    { name: "bench", testMatch: "bench/*.bench.ts", timeout: 300_000 },
  ],
  use: {
    viewport: { width: 1440, height: 900 },
    launchOptions: {
      executablePath: browsers.find((path) => path && existsSync(path)),
      args: ["--disable-gpu"],
    },
  },
});

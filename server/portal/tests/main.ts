// Plays one scenario in Chromium: `main SCENARIO URL [ARGUMENT...]`. tests/e2e/test_portal.py
// prepares the server for each. All fail on a script error, a breach of the Content-Security-Policy
// or a request to another origin.
import assert from "node:assert/strict";

import { chromium } from "playwright-core";

import * as accessScenarios from "./access";
import * as categoryScenarios from "./category";
import type { Scenario } from "./expect";
import * as overviewScenarios from "./overview";
import * as rootCauseScenarios from "./root_cause";
import * as speedScenarios from "./speed";

const SCENARIOS: Record<string, Scenario> = {
  ...accessScenarios,
  ...categoryScenarios,
  ...overviewScenarios,
  ...rootCauseScenarios,
  ...speedScenarios,
};

async function main([name = "", url = "", ...rest]: string[]) {
  const scenario = SCENARIOS[name];
  assert(scenario, `no scenario is called ${name}`);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
  try {
    const page = await browser.newPage({
      viewport: { width: 1280, height: 800 },
      timezoneId: "Asia/Tokyo",
    });
    page.setDefaultTimeout(20_000);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      // Refused calls are logged too, and scenarios cause those on purpose.
      const refusal = message.location().url.includes("/errsift.v1.Errsift/");
      if (message.type() === "error" && !refusal) faults.push(message.text());
    });
    page.on("request", (request) => {
      const { origin, protocol } = new URL(request.url());
      if (protocol !== "file:" && origin !== new URL(url).origin) faults.push(request.url());
    });
    await scenario(page, url, ...rest).catch(async (error: unknown) => {
      console.error(faults, page.url(), (await page.locator("body").innerText()).slice(0, 3000));
      throw error;
    });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

void main(process.argv.slice(2));

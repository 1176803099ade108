// Plays scenarios in one Chromium for tests/e2e/test_portal.py, which prepares a server for each.
// Each line of input is a JSON array, [SCENARIO, URL, ARGUMENT...], and is answered by a JSON
// string: what went wrong, or "". Every scenario also fails on a script error, a breach of the
// Content-Security-Policy or a request to another origin.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { inspect } from "node:util";

import type { Browser, Page } from "playwright-core";

import * as accessScenarios from "./access.ts";
import { launchChromium } from "./browser.ts";
import * as categoryScenarios from "./category.ts";
import { PATIENCE_MS, type Scenario } from "./expect.ts";
import * as overviewScenarios from "./overview.ts";
import * as rootCauseScenarios from "./root_cause.ts";

const SCENARIOS: Record<string, Scenario> = {
  ...accessScenarios,
  ...categoryScenarios,
  ...overviewScenarios,
  ...rootCauseScenarios,
};

function watchForFaults(page: Page): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => {
    // Refused calls are logged too, and scenarios cause those on purpose.
    const refusal = message.location().url.includes("/errsift.v1.Errsift/");
    if (message.type() === "error" && !refusal) faults.push(message.text());
  });
  page.on("request", (request) => {
    const foreign = new URL(request.url()).origin !== new URL(page.url()).origin;
    if (foreign && !request.isNavigationRequest()) faults.push(request.url());
  });
  return faults;
}

async function play(browser: Browser, [name = "", url = "", ...rest]: string[]): Promise<string> {
  const viewport = { width: 1280, height: 800 };
  const page = await browser.newPage({ viewport, timezoneId: "Asia/Tokyo" });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = watchForFaults(page);
  try {
    const scenario = SCENARIOS[name];
    assert(scenario, `no scenario is called ${name}`);
    await scenario(page, url, ...rest);
    assert.equal(faults.length, 0);
    return "";
  } catch (error) {
    const text = (await page.locator("body").innerText()).replace(/\s+/g, " ").slice(0, 2000);
    return [inspect(error), ...faults, page.url(), text].join("\n");
  } finally {
    await page.close();
  }
}

const browser = await launchChromium();
for await (const line of createInterface(process.stdin)) {
  console.log(JSON.stringify(await play(browser, JSON.parse(line) as string[])));
}
await browser.close();

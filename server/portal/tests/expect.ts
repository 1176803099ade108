import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import type { Page } from "playwright-core";

export type Scenario = (page: Page, url: string, ...rest: string[]) => Promise<void>;

export const PATIENCE_MS = 20_000;

/** Waits until `read` gives `expected`. */
export async function becomes<T>(read: () => T | Promise<T>, expected: T): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  let found = await read();
  while (!isDeepStrictEqual(found, expected) && Date.now() < deadline) {
    await sleep(20);
    found = await read();
  }
  assert.deepEqual(found, expected);
}

export const sees = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

export const press = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true }).first().click();

export const parameter = (page: Page, name: string) => new URL(page.url()).searchParams.get(name);

export const rowLinks = (page: Page) => page.locator("[role=rowgroup] a");

export const listed = (page: Page, templates: string[]) =>
  becomes(() => rowLinks(page).allTextContents(), templates);

export const focused = (page: Page, text: string) =>
  becomes(() => page.evaluate(() => document.activeElement?.textContent), text);

export async function fitsAPhone(page: Page): Promise<void> {
  await page.setViewportSize({ width: 375, height: 700 });
  await becomes(
    () => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    true,
  );
}

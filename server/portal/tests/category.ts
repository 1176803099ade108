import assert from "node:assert/strict";

import { becomes, fitsAPhone, listed, press, rowLinks, type Scenario, sees } from "./expect.ts";

export const stackTrace: Scenario = async (page, url) => {
  await page.goto(url);
  await rowLinks(page).click();
  const message = page.locator(".message");
  await message.getByText("Caused by: java.io.IOException").waitFor();
  assert(await message.getByText("Cart.step1(").isVisible());
  assert(!(await message.getByText("Cart.step12(").isVisible()));
  await message.getByText("13 more lines").click();
  assert(await message.getByText("Cart.step12(").isVisible());
  assert((await page.locator("h1 .slot").count()) > 0);
  const shares = (title: string) => page.getByRole("region", { name: title }).locator(".row");
  assert.deepEqual(await shares("Services").allTextContents(), ["cart375.0%", "web125.0%"]);
  assert.deepEqual(await shares("Codes").allTextContents(), ["503375.0%", "404125.0%"]);
  await shares("Services").getByRole("link", { name: "web" }).click();
  await becomes(() => shares("Codes").allTextContents(), ["4041100.0%"]);
  await fitsAPhone(page);
};

export const triage: Scenario = async (page, url) => {
  await page.goto(url);
  await rowLinks(page).filter({ hasText: "timeout" }).click();
  await page.getByLabel("Name").fill("Slow <b>bank</b>");
  await page.getByLabel("Owner").fill("payments team");
  await press(page, "Save");
  await page.getByRole("heading", { name: "Slow <b>bank</b>" }).click();

  await page.keyboard.press("e");
  await sees(page, "Resolved at");
  await press(page, "Reopen");
  await page.getByRole("button", { name: "Resolve" }).waitFor();

  await press(page, "Merge…");
  await page.getByLabel("Search categories").fill("declined");
  await page.getByRole("checkbox", { name: "declined" }).check();
  await press(page, "Merge 1 category");
  await sees(page, "25 records");
  await press(page, "Unmerge");
  await sees(page, "20 records");

  await page.keyboard.press("m");
  await page.getByLabel("Until a minute has").fill("500");
  await page.keyboard.press("Enter");
  await sees(page, "Muted until a minute has 500 records");
  await page.keyboard.press("Escape");
  await listed(page, ["card was declined", "disk is full", "Slow <b>bank</b>"]);
  await press(page, "1 muted");
  await listed(page, ["Slow <b>bank</b>"]);
};

import assert from "node:assert/strict";
import { execSync } from "node:child_process";

import type { Scenario } from "./expect.ts";
import {
  becomes,
  fitsAPhone,
  focused,
  listed,
  parameter,
  press,
  rowLinks,
  sees,
} from "./expect.ts";
import { RAREST, sendManyCategories } from "./many.ts";

const TIMEOUT = "timeout after <*>";
const DISK = "disk is full";
const CARD = "card was declined";
// New, silent, unchanged.
const BY_URGENCY = [CARD, DISK, TIMEOUT];

export const firstLogs: Scenario = async (page, url) => {
  await page.clock.install();
  await page.goto(url);
  await sees(page, "Send your first logs");
  await page.keyboard.press("2");
  await sees(page, /errsift ingest-calls/);
  await page.keyboard.press("1");
  execSync(await page.getByText(/^curl /).innerText(), { stdio: "pipe" });
  // With no reload.
  await becomes(() => page.clock.fastForward(5000).then(() => rowLinks(page).count()), 1);
  await listed(page, [TIMEOUT]);
  assert.equal(parameter(page, "tenant"), "default");
};

export const oldLogs: Scenario = async (page, url) => {
  await page.goto(url);
  await listed(page, BY_URGENCY);
  await sees(page, "35 records in 3 categories");
  await sees(page, "2020-03-01 19:00 – 19:20");

  // From the middle of the 6th of 20 minutes to that of the 10th.
  const box = await page.locator(".u-over").boundingBox();
  assert(box);
  const over = (minute: number) => page.mouse.move(box.x + (box.width * minute) / 20, box.y + 40);
  await over(5.5);
  await sees(page, "19:05 – 19:06");
  await page.mouse.down();
  await over(9.5);
  await page.mouse.up();
  await sees(page, "10 records in 2 categories");
  assert.equal(parameter(page, "from"), "2020-03-01T10:05:00Z");
  assert.equal(parameter(page, "to"), "2020-03-01T10:10:00Z");
  await page.keyboard.press("]");
  await becomes(() => parameter(page, "from"), "2020-03-01T10:08:00Z");
  await page.goBack();
  await page.goBack();
  await sees(page, "35 records");

  await page.keyboard.press("t");
  await page.getByLabel("Show times in UTC").check();
  await page.getByLabel("From").fill("2020-03-01T10:14");
  await page.getByLabel("To", { exact: true }).fill("2020-03-01T10:10");
  await press(page, "Apply");
  await sees(page, "The end must come after the start");
  await page.getByLabel("To", { exact: true }).fill("2020-03-01T11:00");
  await press(page, "Apply");
  await sees(page, "11 records");
  await page.getByRole("group", { name: "Time range" }).waitFor({ state: "detached" });
  assert.equal(parameter(page, "from"), "2020-03-01T10:14:00Z");

  await page.goto(`${url}?last=5m`);
  await sees(page, "No errors in this time range");
  await page.getByRole("link", { name: "Show all time" }).click();
  await press(page, "Records");
  await listed(page, [TIMEOUT, DISK, CARD]);
  await press(page, "Records");
  await listed(page, [CARD, DISK, TIMEOUT]);
  await press(page, "All services");
  await press(page, "pay");
  await page.keyboard.press("Escape");
  await listed(page, [CARD, TIMEOUT]);
  await page.keyboard.press("/");
  await page.keyboard.type("AFTER time");
  await listed(page, [TIMEOUT]);
  await page.reload();
  await sees(page, "20 records of 25 in 1 category");
  await page.getByLabel("Level").selectOption("fatal");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await listed(page, [CARD, DISK, TIMEOUT]);

  await page.keyboard.press("j");
  await focused(page, CARD);
  await page.keyboard.press("ArrowDown");
  await focused(page, DISK);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: DISK }).waitFor();
  await page.keyboard.press("Escape");
  await focused(page, DISK);
  // The list comes back in the middle of typing, and leaves the focus where it is.
  await page.keyboard.press("/");
  await page.keyboard.type("diskx");
  await sees(page, "No errors match");
  await page.keyboard.press("Backspace");
  await listed(page, [DISK]);
  await page.keyboard.press("Escape");
  await listed(page, [CARD, DISK, TIMEOUT]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("?");
  await sees(page, "Pick a time range");
  await page.keyboard.press("Escape");

  await rowLinks(page).last().click();
  await sees(page, "Sample 1 of");
  await page.keyboard.press("j");
  await page.reload();
  await sees(page, "Sample 2 of");
  await page.keyboard.press("Escape");
  await listed(page, [CARD, DISK, TIMEOUT]);
  assert.equal(parameter(page, "sample"), null);

  const background = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  await becomes(async () => (await background()) !== light, true);
  await press(page, "Light theme");
  await page.reload();
  await listed(page, [CARD, DISK, TIMEOUT]);
  assert.equal(await background(), light);
  await fitsAPhone(page);
};

export const markup: Scenario = async (page, url, markup = "", csvPath = "") => {
  const injected = () => page.locator("main :is(img, script, b)").count();
  await page.goto(url);
  await sees(page, markup);
  assert.equal(await injected(), 0);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "CSV")]);
  await download.saveAs(csvPath);
  await rowLinks(page).filter({ hasText: "render" }).click();
  await becomes(() => page.locator(".message").textContent(), `cannot render ${markup}`);
  assert.equal(await injected(), 0);
};

export const failures: Scenario = async (page, url) => {
  await page.goto(`${url}?category=ffffffffffffffff`);
  await sees(page, "Not found");
  await page.goto(`${url}?last=soon`);
  await sees(page, "is not a length such as 30m");
  await page.goto(`${url}?from=yesterday`);
  await sees(page, "This view is not valid");
  await page.getByRole("link", { name: "Start again" }).click();
  await listed(page, BY_URGENCY);

  await page.context().setOffline(true);
  await page.keyboard.press("r");
  await sees(page, "These figures may be out of date");
  await listed(page, BY_URGENCY);
  await page.context().setOffline(false);
  await page.keyboard.press("r");
  await page.getByRole("alert").waitFor({ state: "detached" });
};

export const manyCategories: Scenario = async (page, url) => {
  await page.goto(await sendManyCategories(url));
  await sees(page, "in 10,000 categories");
  await page.keyboard.press("j");
  await page.keyboard.press("End");
  const last = page.locator("[aria-rowindex='10001']");
  await becomes(() => last.locator(":focus").allTextContents(), [RAREST]);
  const box = await last.boundingBox();
  assert(box && box.y > 0 && box.y < 800);
  assert((await rowLinks(page).count()) < 50);
  await page.getByLabel("Search").fill(RAREST);
  await listed(page, [RAREST]);
};

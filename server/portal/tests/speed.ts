import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import { becomes, rowLinks, type Scenario, sees } from "./expect";

const median = (values: number[]) =>
  Math.round(values.sort((a, b) => a - b)[values.length >> 1] ?? NaN);

/** Prints the median times of five loads, in ms from the start of navigation. */
async function timeLoads(page: Page, url: string): Promise<void> {
  await page.addInitScript(() => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector("[role=rowgroup] a")) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => performance.mark("rows")));
    }).observe(document, { childList: true, subtree: true });
  });
  const session = await page.context().newCDPSession(page);
  const times = { "first-contentful-paint": [] as number[], rows: [] as number[] };
  for (let run = 0; run < 5; run++) {
    await session.send("Network.clearBrowserCache");
    await page.goto(url);
    for (const [name, list] of Object.entries(times)) {
      const time = await page.waitForFunction(
        (n) => performance.getEntriesByName(n)[0]?.startTime,
        name,
      );
      list.push((await time.jsonValue()) ?? NaN);
    }
  }
  for (const [name, list] of Object.entries(times)) console.log(`${name}: ${median(list)} ms`);
}

export const firstPaint: Scenario = timeLoads;

export const manyCategories: Scenario = async (page, url, rarest = "") => {
  await timeLoads(page, url);
  await sees(page, "in 10,000 categories");
  const frames = await page.evaluate(async () => {
    const times: number[] = [];
    while (times.length < 60) {
      scrollBy(0, 300);
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, i) => time - (times[i] ?? NaN));
  });
  console.log(`a frame while scrolling: ${median(frames)} ms`);
  assert((await rowLinks(page).count()) < 50);

  await page.keyboard.press("j");
  await page.keyboard.press("End");
  const last = page.locator("[aria-rowindex='10001']");
  await becomes(() => last.locator(":focus").allTextContents(), [rarest]);
  const box = await last.boundingBox();
  assert(box && box.y > 0 && box.y < 800);

  const searching = await page
    .getByLabel("Search")
    .evaluate(async (box: HTMLInputElement, text) => {
      const began = performance.now();
      box.value = text;
      box.dispatchEvent(new Event("input"));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      return performance.now() - began;
    }, rarest);
  console.log(`a search: ${Math.round(searching)} ms`);
  await becomes(() => rowLinks(page).allTextContents(), [rarest]);
};

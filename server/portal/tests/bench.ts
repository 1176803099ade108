// Times the portal: `npm run bench -- URL`, on a scratch server that `errsift demo` has filled.
// It adds the tenant "many". Each figure is a median.
import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import { launchChromium } from "./browser.ts";
import { RAREST, sendManyCategories } from "./many.ts";

const LOADS = 7;

function report(name: string, times: number[]): void {
  const median = times.sort((a, b) => a - b)[times.length >> 1] ?? NaN;
  console.log(`  ${name}: ${Math.round(median)} ms`);
}

/** From the start of navigation, with an empty cache. */
async function timeLoads(page: Page, url: string): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const times = { "first-contentful-paint": [] as number[], "rows-painted": [] as number[] };
  for (let load = 0; load < LOADS; load++) {
    await session.send("Network.clearBrowserCache");
    await page.goto("about:blank");
    await page.goto(url);
    for (const [name, list] of Object.entries(times)) {
      const read = (entry: string) => performance.getEntriesByName(entry)[0]?.startTime;
      const time = await page.waitForFunction(read, name, { polling: 200 });
      list.push((await time.jsonValue()) ?? NaN);
    }
  }
  for (const [name, list] of Object.entries(times)) report(name, list);
}

function markPaintedRows(): void {
  new MutationObserver((_, observer) => {
    if (!document.querySelector("[role=rowgroup] a")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => performance.mark("rows-painted")));
  }).observe(document, { childList: true, subtree: true });
}

async function timeFrames(): Promise<number[]> {
  const times: number[] = [];
  while (times.length < 120) {
    scrollBy(0, 300);
    times.push(await new Promise(requestAnimationFrame));
  }
  scrollTo(0, 0);
  return times.slice(1).map((time, i) => time - (times[i] ?? NaN));
}

async function timeKeys(box: HTMLInputElement, text: string): Promise<number[]> {
  const times: number[] = [];
  for (const letter of text) {
    const began = performance.now();
    box.value += letter;
    box.dispatchEvent(new Event("input"));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    times.push(performance.now() - began);
  }
  return times;
}

async function main(url?: string) {
  assert(url, "usage: npm run bench -- URL");
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript(markPaintedRows);
  console.log("the demo");
  await timeLoads(page, `${url}?tenant=demo`);
  console.log("10,000 categories");
  await timeLoads(page, await sendManyCategories(url));
  report("a frame while scrolling", await page.evaluate(timeFrames));
  const typed = RAREST.slice(0, 8);
  report("a key of a search", await page.getByLabel("Search").evaluate(timeKeys, typed));
  await browser.close();
}

await main(process.argv[2]);

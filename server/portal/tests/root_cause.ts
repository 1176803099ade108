import assert from "node:assert/strict";

import { becomes, fitsAPhone, type Scenario, sees } from "./expect.ts";

/** The demo's incident, from the overview to its cause and on to that service's new error. */
export const incident: Scenario = async (page, url) => {
  await page.goto(url);
  await sees(page, /kinds of error need a look/);
  const first = page.locator("[role=rowgroup] [role=row]").first();
  assert.match(await first.locator(".badge").innerText(), /^new/i);

  await page.getByRole("link", { name: "Find the root cause" }).click();
  await sees(page, "payments is the likeliest cause");
  assert.equal(await page.locator(".node.cause > text").textContent(), "payments");
  const spread = await page.getByText("Spread", { exact: true }).locator("..").innerText();
  assert.match(spread, /payments → .*gateway$/);
  assert.equal(await page.locator(".edge.chosen").count(), spread.split("→").length - 1);
  const evidence = page.getByRole("region", { name: "Evidence" });
  const isRed = (canvas: HTMLCanvasElement) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data;
    return pixels?.some((red, i) => i % 4 === 0 && red > 180 && (pixels[i + 3] ?? 0) > 200);
  };
  await becomes(() => evidence.locator("canvas").first().evaluate(isRed), true);
  await fitsAPhone(page);

  await evidence.locator(".pairs a").first().click();
  await page.getByRole("region", { name: "Services" }).getByText("payments").waitFor();
  await page.keyboard.press("Escape");
  await page.getByLabel("Noticed at").fill("gatewy");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("gateway").waitFor();
};

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";

import { press, rowLinks, type Scenario, sees } from "./expect.ts";

export const tokens: Scenario = async (page, url, readToken = "") => {
  const enter = async (token: string) => {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await page.keyboard.press("Enter");
  };
  await page.goto(url);
  await sees(page, "This server needs a token");
  await enter("wrong");
  await sees(page, "does not know that token");
  await enter(readToken);
  await rowLinks(page).first().click();
  await press(page, "Resolve");
  await sees(page, "Triage takes a token with the admin scope");
  assert(!page.url().includes(readToken));

  await page.goto(`${url}?tenant=other`);
  await sees(page, "The server does not allow this");
  await page.getByLabel("Tenant").selectOption("default");
  await sees(page, "35 records");
  await press(page, "Forget the token");
  await sees(page, "This server needs a token");
  assert.equal(await rowLinks(page).count(), 0);
};

export const pathPrefix: Scenario = async (page, server) => {
  const prefix = "/ops/errsift/";
  const proxy = createServer((from, to) => {
    const { url: path = "", method, headers } = from;
    if (!path.startsWith(prefix)) return void to.writeHead(404).end();
    const onward = request(server + path.slice(prefix.length), { method, headers }, (reply) =>
      reply.pipe(to.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    from.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  await page.goto(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}${prefix}`);
  await rowLinks(page).first().click();
  await sees(page, "Member templates");
  assert.equal(new URL(page.url()).pathname, prefix);
};

export const openedFile: Scenario = async (page, handedToBrowser, expected = "", redacted = "") => {
  await page.goto(handedToBrowser, { waitUntil: "commit" });
  await sees(page, expected);
  assert(!page.url().includes("token"));
  assert.equal(await page.getByText(redacted).count(), 0);
  await page.reload();
  await sees(page, expected);
};

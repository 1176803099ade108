// A tenant with 10,000 categories, for a test and the benchmark.
import assert from "node:assert/strict";

const SYLLABLES = ["vo", "do", "ki", "lu", "me", "no", "pa", "ri", "so", "tu"];

function messageOf(number: number): string {
  const word = [...String(number).padStart(4, "0")].map((digit) => SYLLABLES[+digit]).join("");
  return `${word} cannot ${word}r the ${word}s`;
}

/** The one category that has a single record. */
export const RAREST = messageOf(0);

/** Fills the tenant "many" on the server at `url`, and returns the URL that shows it. */
export async function sendManyCategories(url: string): Promise<string> {
  const records = Array.from({ length: 10_000 }, (_, n) =>
    Array.from({ length: n > 0 ? 4 : 1 }, (_, k) => ({
      message: messageOf(n),
      time: new Date(Date.UTC(2020, 2, 1, 10, (n + 7 * k) % 60)),
      service: `s${n % 40}`,
    })),
  ).flat();
  const reply = await fetch(new URL("errsift.v1.Errsift/IngestLogs", url), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ tenant: "many", producerId: "many", sequence: 1, records }),
  });
  assert(reply.ok, await reply.text());
  return `${url}?tenant=many&last=all`;
}

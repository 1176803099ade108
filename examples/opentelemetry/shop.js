// Five HTTP services that call each other, each with its own OpenTelemetry SDK, and one fault.
// Usage: node shop.js [SERVICE [errors|slow]]. docs/sending.md shows a whole run.
//
// The calls and their durations are real. So that nobody waits for history to build up, the clock
// starts ten minutes ago and jumps to the next minute after each round of visits.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
} from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { contextOf, startTelemetry } from "./telemetry.js";

const CALLEES = {
  web: ["catalog", "checkout"],
  catalog: [],
  checkout: ["inventory", "payment"],
  inventory: [],
  payment: [],
};
const MINUTES = 10;
const FAULTY_MINUTES = 2;
const VISITS_PER_MINUTE = 12;

const [faultyService = "payment", fault = "errors"] = process.argv.slice(2);
if (!Object.hasOwn(CALLEES, faultyService) || !["errors", "slow"].includes(fault)) {
  console.error(`usage: node shop.js [${Object.keys(CALLEES).join("|")} [errors|slow]]`);
  process.exit(2);
}

const propagator = new W3CTraceContextPropagator();
const services = {};
let faultIsOn = false;
let clockOffset = 0;
const now = () => clockOffset + performance.now();

// Runs `work` in a span, and returns whether it succeeded.
async function traced({ tracer, logger }, name, options, parent, work) {
  const span = tracer.startSpan(name, { ...options, startTime: now() }, parent);
  const context = contextOf(span);
  try {
    await work(context);
    return true;
  } catch (exception) {
    span.setStatus({ code: SpanStatusCode.ERROR });
    if (options.kind === SpanKind.SERVER) {
      const record = { severityNumber: 17, body: "request failed", timestamp: now() };
      logger.emit({ ...record, exception, context });
    }
    return false;
  } finally {
    span.end(now());
  }
}

async function get(name, headers) {
  const response = await fetch(services[name].url, { headers });
  await response.arrayBuffer();
  return response.ok;
}

async function call(caller, callee, parent) {
  const options = { kind: SpanKind.CLIENT, attributes: { "url.full": services[callee].url } };
  const failure = new Error(`${callee} answered 500`);
  const succeeded = await traced(services[caller], "GET", options, parent, async (context) => {
    const headers = {};
    propagator.inject(context, headers, defaultTextMapSetter);
    if (!(await get(callee, headers))) throw failure;
  });
  if (!succeeded) throw failure;
}

async function serve(name, request, response) {
  const parent = propagator.extract(ROOT_CONTEXT, request.headers, defaultTextMapGetter);
  const options = { kind: SpanKind.SERVER };
  const succeeded = await traced(services[name], "GET /", options, parent, async (context) => {
    if (name === "catalog") {
      const noise = { severityNumber: 13, body: "no thumbnail for the product", timestamp: now() };
      services[name].logger.emit({ ...noise, context });
    }
    const faulty = faultIsOn && name === faultyService;
    await sleep(faulty && fault === "slow" ? 2000 : 50);
    if (faulty && fault === "errors") throw new RangeError("the connection pool is exhausted");
    for (const callee of CALLEES[name]) await call(name, callee, context);
  });
  response.writeHead(succeeded ? 200 : 500).end();
}

for (const name of Object.keys(CALLEES)) {
  const server = createServer((request, response) => serve(name, request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  services[name] = { server, url, ...startTelemetry(name, "1.0.0") };
}

const thisMinute = Math.floor(Date.now() / 60_000);
for (let minutesAgo = MINUTES; minutesAgo > 0; minutesAgo--) {
  clockOffset = (thisMinute - minutesAgo) * 60_000 - performance.now();
  faultIsOn = minutesAgo <= FAULTY_MINUTES;
  await Promise.all(Array.from({ length: VISITS_PER_MINUTE }, () => get("web")));
}

for (const { server, shutdown } of Object.values(services)) {
  server.close().closeAllConnections();
  await shutdown();
}
console.log(`Sent ${MINUTES} minutes of logs and traces. Ask: errsift rootcause --server ADDR`);

// Sends one record of each kind through the OpenTelemetry SDK, and prints the trace id of the first.
import { contextOf, startTelemetry } from "../../examples/opentelemetry/telemetry.js";

const { logger, tracer, shutdown } = startTelemetry("pay", "2.4.1");
const span = tracer.startSpan("charge");
const timestamp = Date.parse("2026-03-01T10:00:00Z");
const failed = { severityNumber: 17, body: "charge failed" };

for (const record of [
  { severityNumber: 21, body: "timeout after 30ms", context: contextOf(span) },
  { severityText: "WARN", body: "timeout after 41ms" },
  { severityNumber: 9, body: "no error here" },
  { ...failed, attributes: { "exception.type": "IOError", "exception.message": "disk full" } },
  { ...failed, exception: new TypeError("card is undefined") },
  { severityNumber: 17, body: { msg: "queue is stuck", depth: 7 } },
  { severityNumber: 17, body: "磁盘已满 😀".slice(0, -1) },
]) {
  logger.emit({ timestamp, ...record });
}
await shutdown();
console.log(span.spanContext().traceId);

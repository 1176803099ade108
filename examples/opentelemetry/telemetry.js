// One service's OpenTelemetry SDK. Nothing here knows errsift: the standard OTEL_EXPORTER_OTLP_*
// variables say where and how to send.
import { ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { BatchSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";

const protocol = process.env.OTEL_EXPORTER_OTLP_PROTOCOL ?? "http/protobuf";
const suffix = { grpc: "grpc", "http/protobuf": "proto", "http/json": "http" }[protocol];
if (!suffix) throw new Error(`the protocol ${protocol} is not grpc, http/protobuf or http/json`);
const { OTLPLogExporter } = await import(`@opentelemetry/exporter-logs-otlp-${suffix}`);
const { OTLPTraceExporter } = await import(`@opentelemetry/exporter-trace-otlp-${suffix}`);

export const contextOf = (span) => trace.setSpan(ROOT_CONTEXT, span);

export function startTelemetry(service, version) {
  const resource = resourceFromAttributes({ "service.name": service, "service.version": version });
  const logs = new LoggerProvider({
    resource,
    processors: [new BatchLogRecordProcessor({ exporter: new OTLPLogExporter() })],
  });
  const traces = new TracerProvider({
    resource,
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter() })],
  });
  return {
    logger: logs.getLogger(service),
    tracer: traces.getTracer(service),
    shutdown: () => Promise.all([logs.shutdown(), traces.shutdown()]),
  };
}

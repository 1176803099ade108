errsift_protos(
  otlp_proto
  PROTOS opentelemetry/proto/common/v1/common.proto
         opentelemetry/proto/collector/logs/v1/logs_service.proto
         opentelemetry/proto/collector/trace/v1/trace_service.proto)

errsift_library(
  otlp HOT
  SOURCES export_logs.cc log_records.cc otlp_codec.cc span_facts.cc span_pairer.cc trace_intake.cc
          values.cc
  DEPS errsift_http errsift_logs errsift_otlp_proto errsift_rootcause_rpcs PkgConfig::simdjson)

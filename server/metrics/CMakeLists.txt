errsift_library(
  metrics
  SOURCES metrics.cc
  DEPS errsift_otlp PkgConfig::prometheus-cpp-core)
target_compile_definitions(errsift_metrics PRIVATE ERRSIFT_VERSION="${PROJECT_VERSION}")

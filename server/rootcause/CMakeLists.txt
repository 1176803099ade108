errsift_library(
  rootcause_rpcs
  SOURCES calls_part.cc ingest_calls.cc locate_root_cause.cc
  DEPS errsift_logs errsift_rootcause)

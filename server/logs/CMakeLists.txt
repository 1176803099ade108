errsift_library(
  logs
  SOURCES batch.cc chunk_counter.cc ingest.cc logs_part.cc lookup.cc
  DEPS errsift_api errsift_catalog errsift_tenant)

errsift_library(
  logs
  SOURCES batch.cc batch_counter.cc chunk_counter.cc explain_message.cc ingest.cc logs_part.cc
  DEPS errsift_api errsift_catalog errsift_tenant)

errsift_library(
  table HOT
  SOURCES collector.cc columns.cc rows.cc samples.cc table.cc table_add.cc table_codec.cc
          timeline.cc
  DEPS errsift_base errsift_extract errsift_store_proto)

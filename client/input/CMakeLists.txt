errsift_library(
  input
  SOURCES byte_source.cc chunk_source.cc decode.cc decompress.cc files.cc input.cc
  DEPS errsift_layout PkgConfig::libarchive ZLIB::ZLIB)

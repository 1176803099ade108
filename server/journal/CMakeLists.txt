errsift_library(journal SOURCES memory_journal.cc DEPS errsift_base)

errsift_library(
  durable_journal
  SOURCES open.cc
  DEPS errsift_journal PkgConfig::libpq PkgConfig::sqlite3)

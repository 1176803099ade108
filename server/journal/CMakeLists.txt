errsift_library(journal SOURCES memory_journal.cc DEPS errsift_base)

errsift_library(
  durable_journal HOT
  SOURCES backup.cc
          copy.cc
          data_folder.cc
          embedded_database.cc
          encoding.cc
          file.cc
          leases.cc
          log_reader.cc
          open.cc
          postgres_connection.cc
          postgres_database.cc
          schema.cc
          shard.cc
          sqlite_connection.cc
          store.cc
          tenant_log.cc
  DEPS errsift_journal absl::cleanup absl::random_random PkgConfig::libpq PkgConfig::sqlite3)
# Many small files share the same heavy headers, so one unit compiles several times as fast.
set_target_properties(errsift_durable_journal PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

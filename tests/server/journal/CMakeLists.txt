errsift_test(
  journal
  SOURCES data_folder_test.cc fixture.cc journal_test.cc postgres_test.cc
  DEPS errsift_durable_journal
  LABELS threads)
set_target_properties(journal_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Debian keeps the server's programs off the PATH.
execute_process(COMMAND pg_config --bindir OUTPUT_VARIABLE postgres_bin
                OUTPUT_STRIP_TRAILING_WHITESPACE)
target_compile_definitions(journal_test PRIVATE POSTGRES_BIN="${postgres_bin}")

errsift_fuzzer(journal_block SOURCES block_fuzzer.cc DEPS errsift_durable_journal)

errsift_program(errsift-journal-benchmark SOURCES benchmark.cc DEPS errsift_durable_journal)

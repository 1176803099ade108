errsift_test(
  rootcause
  SOURCES call_store_test.cc calls_csv_test.cc locate_test.cc
  DEPS errsift_rootcause
  LABELS threads)
errsift_fuzzer(calls_csv SOURCES calls_csv_fuzzer.cc DEPS errsift_rootcause)

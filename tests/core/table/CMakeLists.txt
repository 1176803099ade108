errsift_test(
  table
  SOURCES budget_test.cc retention_test.cc table_test.cc
  DEPS errsift_catalog)

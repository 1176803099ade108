errsift_test(
  producers
  SOURCES producers_test.cc
  DEPS errsift_tenant)

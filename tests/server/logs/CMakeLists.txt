errsift_test(
  batch_counter
  SOURCES batch_counter_test.cc
  DEPS errsift_logs)

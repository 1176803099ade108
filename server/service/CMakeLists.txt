errsift_library(
  service
  SOURCES admin.cc config.cc service.cc
  DEPS errsift_changes errsift_logs errsift_rootcause_rpcs)

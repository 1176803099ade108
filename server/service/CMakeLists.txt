errsift_library(
  service
  SOURCES admin.cc config.cc service.cc
  DEPS errsift_categories errsift_logs errsift_rootcause_rpcs)

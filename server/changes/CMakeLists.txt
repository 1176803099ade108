errsift_library(
  changes
  SOURCES compare_windows.cc holding.cc watchers.cc
  DEPS errsift_categories)

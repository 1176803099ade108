errsift_library(
  categories
  SOURCES cluster_window.cc selection.cc show_category.cc window.cc
  DEPS errsift_logs)

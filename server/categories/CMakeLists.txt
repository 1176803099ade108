errsift_library(
  categories
  SOURCES cluster_window.cc marks.cc match_logs.cc selection.cc show_category.cc
          triage_category.cc window.cc
  DEPS errsift_triage)

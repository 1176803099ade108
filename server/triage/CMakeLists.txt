errsift_library(
  triage
  SOURCES book.cc placement.cc triage_part.cc triaged_view.cc upkeep.cc
  DEPS errsift_change errsift_logs)

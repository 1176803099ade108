errsift_library(
  catalog HOT
  SOURCES catalog.cc regrouping.cc tally.cc
  DEPS errsift_cluster errsift_table)

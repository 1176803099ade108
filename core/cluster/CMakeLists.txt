errsift_library(
  cluster HOT
  SOURCES cluster.cc slots.cc
  DEPS errsift_extract)

errsift_library(
  extract HOT
  SOURCES explain.cc extractor.cc rules.cc
  DEPS errsift_base)

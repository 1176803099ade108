errsift_library(
  change HOT
  SOURCES compare.cc count_model.cc habit.cc joint_tables.cc judge.cc novelty.cc observed_time.cc spikes.cc
          stops.cc subjects.cc
  DEPS errsift_catalog)

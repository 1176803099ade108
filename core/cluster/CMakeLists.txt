errsift_library(
  cluster HOT
  SOURCES canopy_kmeans.cc category_matcher.cc cluster.cc default_profile.cc paper_profile.cc
          slot_learner.cc slot_values.cc tokens.cc
  DEPS errsift_armadillo errsift_extract)

errsift_library(
  follow
  SOURCES follow.cc followed_file.cc position.cc rotation.cc
  DEPS errsift_input)

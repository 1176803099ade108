errsift_program(errsift-rootcause-bench SOURCES bench.cc DEPS errsift_rootcause)

# Only training needs dlib, which is slow to compile and to load, so it is built on request.
find_library(DLIB_LIBRARY dlib)
if(DLIB_LIBRARY)
  errsift_program(errsift-rootcause-train SOURCES train.cc DEPS errsift_rootcause "${DLIB_LIBRARY}")
  set_target_properties(errsift-rootcause-train PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

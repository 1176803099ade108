errsift_library(layout HOT SOURCES layouts.cc DEPS errsift_base)

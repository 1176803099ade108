errsift_library(input HOT SOURCES input.cc DEPS errsift_layout)

errsift_test(input SOURCES follow_test.cc input_test.cc DEPS errsift_follow LABELS threads)

errsift_test(layout SOURCES headers_test.cc quoted_test.cc records_test.cc DEPS errsift_layout)
errsift_fuzzer(layout SOURCES layout_fuzzer.cc DEPS errsift_layout)

errsift_test(extract SOURCES extractor_test.cc rules_test.cc shape_test.cc DEPS errsift_extract
             errsift_redact)
errsift_fuzzer(extract SOURCES extract_fuzzer.cc DEPS errsift_cluster)

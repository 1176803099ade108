errsift_test(
  rewrite LABELS threads
  SOURCES literal_finder_test.cc paper_test.cc rewriter_test.cc ../redact/redactor_test.cc
  DEPS errsift_redact errsift_rewrite)
errsift_fuzzer(rewrite SOURCES rewrite_fuzzer.cc DEPS errsift_redact errsift_rewrite)

errsift_test(otlp SOURCES span_pairer_test.cc DEPS errsift_otlp)
errsift_fuzzer(otlp SOURCES otlp_fuzzer.cc DEPS errsift_otlp)

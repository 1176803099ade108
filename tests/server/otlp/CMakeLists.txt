errsift_test(otlp SOURCES span_pairer_test.cc DEPS errsift_otlp)

errsift_fuzzer(http SOURCES http_fuzzer.cc DEPS errsift_http_server)

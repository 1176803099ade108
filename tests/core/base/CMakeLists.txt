errsift_test(base SOURCES config_node_test.cc text_test.cc DEPS errsift_base)

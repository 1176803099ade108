# tests/e2e/test_clients.py drives it against the real server.
errsift_program(
  glog_service
  SOURCES "${PROJECT_SOURCE_DIR}/examples/cpp/glog_service.cc"
  DEPS errsift_client PkgConfig::libglog)
set_target_properties(glog_service PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                              "${PROJECT_BINARY_DIR}/test-bin")
add_dependencies(errsift_threaded errsift errsiftd glog_service)

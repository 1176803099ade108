errsift_program(
  errsift-changes-bench
  SOURCES bench.cc traffic.cc
  DEPS errsift_change errsift_program_shell)
target_compile_options(errsift-changes-bench PRIVATE $<$<CONFIG:Dev>:-O1>)
if(NOT ERRSIFT_SANITIZE)
  add_test(NAME changes_on_simulated_traffic COMMAND errsift-changes-bench --categories 100)
endif()

errsift_library(
  program_shell
  SOURCES command.cc printable.cc
  DEPS errsift_base)
target_compile_definitions(errsift_program_shell PUBLIC ERRSIFT_VERSION="${PROJECT_VERSION}")

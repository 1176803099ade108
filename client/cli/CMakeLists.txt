file(GLOB sources CONFIGURE_DEPENDS *.cc)
errsift_program(
  errsift
  SOURCES ${sources}
  DEPS errsift_allocator errsift_connection errsift_follow errsift_input errsift_program_shell
       errsift_service)

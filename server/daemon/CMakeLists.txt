errsift_program(
  errsiftd
  SOURCES address.cc daemon.cc daemon_config.cc http_port.cc main.cc quick_utf8.cc
  DEPS errsift_alerts errsift_allocator errsift_durable_journal errsift_program_shell
       errsift_grpc_server errsift_http_server errsift_metrics errsift_portal errsift_service)

set(utf8_check _ZN6google8protobuf8internal23IsStructurallyValidUTF8EPKci)
target_compile_definitions(errsiftd PRIVATE ERRSIFT_PROTOBUF_UTF8_CHECK="${utf8_check}")
target_link_options(errsiftd PRIVATE "LINKER:--wrap=${utf8_check}")

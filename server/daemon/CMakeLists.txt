errsift_program(
  errsiftd
  SOURCES address.cc daemon.cc daemon_config.cc main.cc
  DEPS errsift_durable_journal errsift_program_shell errsift_grpc_server errsift_service)

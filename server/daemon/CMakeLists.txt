errsift_program(
  errsiftd
  SOURCES address.cc daemon.cc daemon_config.cc http_port.cc main.cc
  DEPS errsift_alerts errsift_durable_journal errsift_program_shell errsift_grpc_server
       errsift_http_server errsift_metrics errsift_portal errsift_service)

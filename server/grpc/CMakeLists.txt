find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)
errsift_protos(health_proto ROOT "${GRPC_PROTO_DIR}" PROTOS grpc/health/v1/health.proto)
errsift_library(
  grpc_server
  SOURCES grpc_server.cc grpc_stream.cc
  DEPS errsift_api errsift_health_proto gRPC::grpc++ gRPC::grpc++_reflection)

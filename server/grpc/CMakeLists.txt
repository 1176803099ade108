errsift_library(
  grpc_server
  SOURCES grpc_server.cc grpc_stream.cc
  DEPS errsift_api gRPC::grpc++ gRPC::grpc++_reflection)

errsift_library(
  connection
  SOURCES connection.cc
  DEPS absl::function_ref absl::status absl::statusor absl::strings absl::time gRPC::grpc++)

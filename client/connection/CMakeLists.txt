errsift_library(
  connection
  SOURCES connection.cc
  DEPS absl::function_ref absl::status absl::statusor absl::strings absl::time errsift_api_proto
       gRPC::grpc++)

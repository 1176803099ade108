errsift_library(
  workload HOT
  SOURCES message_plan.cc workload.cc workload_flags.cc workload_kinds.cc workload_layouts.cc
  DEPS errsift_base absl::flags absl::flags_parse)
errsift_embed(errsift_workload WorkloadKindsText tests/bench/kinds.txt)
errsift_program(errsift-workload SOURCES workload_main.cc DEPS errsift_workload)
errsift_program(
  errsift-load
  SOURCES load_batches.cc load_grpc_senders.cc load_http_sender.cc load_main.cc
  DEPS errsift_allocator errsift_api_proto errsift_workload gRPC::grpc++ Boost::headers)
add_dependencies(errsift_threaded errsift-workload)

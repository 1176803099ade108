add_library(errsift_client STATIC client.cc)
add_library(errsift::client ALIAS errsift_client)
set_target_properties(errsift_client PROPERTIES EXPORT_NAME client)
target_sources(errsift_client PUBLIC FILE_SET HEADERS FILES errsift/client.h errsift/glog_sink.h)
target_compile_features(errsift_client PUBLIC cxx_std_17)
# Private, so that our warning flags stay out of the user's build.
target_link_libraries(
  errsift_client
  PUBLIC absl::statusor
  PRIVATE absl::random_random absl::synchronization errsift_connection errsift_logs_proto)

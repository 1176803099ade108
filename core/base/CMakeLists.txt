errsift_library(
  base HOT
  SOURCES config_node.cc level.cc simd.cc text.cc worker_pool.cc
  DEPS absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::status absl::statusor
       absl::str_format absl::strings absl::synchronization absl::time ICU::uc PkgConfig::libglog
       PkgConfig::libxxhash PkgConfig::simdjson PkgConfig::yaml-cpp Threads::Threads)

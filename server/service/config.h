// Reads the config file. config/errsift.example.yaml describes every key.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"

namespace errsift {

// A whole file of at most 16 MiB, such as a config or a certificate.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path);

// The file's top level, with its keys and tenant names checked. An empty path gives an absent node.
absl::StatusOr<ConfigNode> LoadConfig(const std::string& path);

}  // namespace errsift

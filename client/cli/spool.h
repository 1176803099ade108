// Lets input be read twice. What cannot be, such as a pipe, is first copied to a temporary file
// that has no name and ends with the spool.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace errsift {

class Spool {
 public:
  static absl::StatusOr<Spool> Of(const std::vector<std::string>& paths);

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::vector<std::string> paths_;
  std::vector<std::shared_ptr<FILE>> copies_;
};

}  // namespace errsift

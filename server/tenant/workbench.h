// The caches that reading and extracting fill, kept from one batch to the next. For one thread.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/extract/extractor.h"
#include "core/layout/layouts.h"

namespace errsift {

class Workbench {
 public:
  Workbench(std::shared_ptr<const Rules> rules, std::shared_ptr<const Layouts> layouts);

  Extractor& extractor() { return extractor_; }
  const Layouts& layouts() const { return *layouts_; }

  // Valid until the next call.
  absl::StatusOr<RecordReader*> Reader(std::string_view layout);

  // A copy of the text with kPadding bytes after it, valid until the next call.
  std::string_view Pad(std::string_view text);

 private:
  Extractor extractor_;
  std::shared_ptr<const Layouts> layouts_;
  std::map<std::string, std::unique_ptr<RecordReader>, std::less<>> readers_;
  std::string padded_;
};

}  // namespace errsift

#include "server/tenant/workbench.h"

#include <utility>

#include "core/base/status.h"

namespace errsift {

Workbench::Workbench(std::shared_ptr<const Rules> rules, std::shared_ptr<const Layouts> layouts)
    : extractor_(std::move(rules)), layouts_(std::move(layouts)) {}

absl::StatusOr<RecordReader*> Workbench::Reader(std::string_view layout) {
  constexpr size_t kMaxReaders = 16;
  if (const auto found = readers_.find(layout); found != readers_.end()) return found->second.get();
  ASSIGN_OR_RETURN(std::unique_ptr<RecordReader> reader, layouts_->Open(layout));
  if (readers_.size() >= kMaxReaders) readers_.clear();
  return readers_.emplace(layout, std::move(reader)).first->second.get();
}

std::string_view Workbench::Pad(std::string_view text) {
  if (padded_.size() < text.size() + kPadding) padded_.resize(text.size() + kPadding);
  text.copy(padded_.data(), text.size());
  return {padded_.data(), text.size()};
}

}  // namespace errsift

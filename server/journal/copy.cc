#include "server/journal/copy.h"

#include <vector>

#include "core/base/status.h"
#include "server/journal/log_reader.h"

namespace errsift {
namespace {

class TenantCopy final : public LogReader::Sink {
 public:
  TenantCopy(LogStore& target, const std::string& tenant) : target_(target), tenant_(tenant) {}

  absl::Status OnSnapshot(const LogSnapshot& snapshot, std::string_view state) override {
    unwritten_.clear();
    head_ = {.place = snapshot.place, .snapshot = snapshot};
    if (snapshot.id == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(head_.tenant_id, target_.Stage());
    return target_.WriteSnapshot(tenant_, head_.tenant_id, snapshot, state, [] { return false; });
  }

  absl::Status OnBlock(const LogBlock& block, const BlockContent&) override {
    if (head_.tenant_id == 0) {
      ASSIGN_OR_RETURN(head_.tenant_id, target_.Stage());
    }
    head_.place = block.place;
    head_.parent = block.parent;
    unwritten_.push_back(block);
    const bool full = unwritten_.size() >= kBlocksPerWrite ||
                      block.place.logged - unwritten_.front().place.logged >= kBytesPerWrite;
    return full ? Flush() : absl::OkStatus();
  }

  absl::Status Finish() {
    if (head_.tenant_id == 0) return absl::OkStatus();  // the tenant is gone
    RETURN_IF_ERROR(Flush());
    return target_.Publish(tenant_, head_);
  }

 private:
  static constexpr size_t kBlocksPerWrite = 256;
  static constexpr int64_t kBytesPerWrite = int64_t{4} << 20;

  absl::Status Flush() { return target_.PutBlocks(head_.tenant_id, std::exchange(unwritten_, {})); }

  LogStore& target_;
  const std::string& tenant_;
  LogHead head_;
  std::vector<LogBlock> unwritten_;
};

}  // namespace

absl::Status CopyTenant(LogStore& source, const std::string& tenant, LogStore& target) {
  TenantCopy copy(target, tenant);
  RETURN_IF_ERROR(LogReader(source, tenant, copy).ReadToEnd());
  return copy.Finish();
}

}  // namespace errsift

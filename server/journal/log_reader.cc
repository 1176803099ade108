#include "server/journal/log_reader.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"

namespace errsift {

absl::Status LogReader::ReadToEnd() {
  int64_t goal = std::numeric_limits<int64_t>::max();
  std::optional<std::pair<int64_t, int64_t>> tried;  // the tenant id and snapshot id
  while (true) {
    ASSIGN_OR_RETURN(const LogPage page, store_.Read(tenant_, place_));
    head_ = page.head;
    goal = std::min(goal, head_.place.position);

    const LogPlace before = place_;
    const bool snapshot_is_nearer = place_.position == 0 && head_.snapshot.id != 0;
    for (const LogBlock& block : page.blocks) {
      if (snapshot_is_nearer || !block.Follows(place_)) break;
      RETURN_IF_ERROR(Deliver(block));
    }
    if (place_ == head_.place) return absl::OkStatus();
    if (place_ != before) {
      if (place_.position >= goal && place_.position < head_.place.position) {
        return absl::OkStatus();
      }
      continue;
    }

    const std::pair start(head_.tenant_id, head_.snapshot.id);
    if (tried == start) {
      return absl::DataLossError(
          absl::StrCat("the store is damaged: the log breaks off after block ", place_.position));
    }
    tried = start;
    goal = head_.place.position;
    ASSIGN_OR_RETURN(const std::optional<std::string> state, store_.ReadSnapshot(tenant_, head_));
    if (!state) continue;
    RETURN_IF_ERROR(sink_.OnSnapshot(head_.snapshot, *state));
    place_ = head_.snapshot.place;
  }
}

absl::Status LogReader::ReadAppended(const LogHead& head, std::string data) {
  const LogBlock block{head.place, head.parent, std::move(data)};
  if (!block.Follows(place_)) return ReadToEnd();
  head_ = head;
  return Deliver(block);
}

absl::Status LogReader::Deliver(const LogBlock& block) {
  const auto content = DecodeBlock(BlockContext(tenant_, block.place.token), block.data);
  if (!content) {
    return absl::DataLossError(
        absl::StrCat("the store is damaged: block ", block.place.position, " fails its checksum"));
  }
  RETURN_IF_ERROR(sink_.OnBlock(block, *content));
  place_ = block.place;
  return absl::OkStatus();
}

}  // namespace errsift

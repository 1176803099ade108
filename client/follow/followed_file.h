// Sends one log's content in batches, and keeps its position.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/follow/follow.h"
#include "client/follow/position.h"
#include "client/follow/rotation.h"

namespace errsift {

struct FollowContext {
  const Layouts& layouts;
  const FollowOptions& options;
  const PositionStore& store;
  FollowSink send;
};

class FollowedFile {
 public:
  FollowedFile(FollowPosition position, const FollowContext& context)
      : position_(std::move(position)), context_(context) {}

  const FollowPosition& position() const { return position_; }
  bool is_open() const { return content_.has_value(); }

  bool is_archive() const { return content_->is_archive; }

  // Whether `file` has what was sent so far, at the same place.
  bool IsContinuedBy(const InputFile& file) const;
  // Whether `file` is a copy that was taken before the last batches.
  bool IsAheadOf(const InputFile& file) const;

  // Goes on in this content, which continues the log or is an earlier copy of it.
  absl::Status Attach(LogContent content);
  void Detach() { content_.reset(); }
  bool WasTruncated() const { return !IsContinuedBy(content_->file); }
  const InputFile& content() const { return content_->file; }
  // Whether all is sent, and nothing has been added for a while.
  bool IsSpent() const;

  // FAILED_PRECONDITION if what the file holds so far cannot be followed.
  absl::Status Inspect();

  // Sends one batch if there is one, and returns whether the position moved. The last record waits
  // until the file has been quiet for `hold`, and a last line with no newline until it is rotated.
  absl::StatusOr<bool> SendBatch(absl::Duration hold, bool is_rotated);

 private:
  absl::Status SendUnacknowledged();
  absl::Status Send(std::string_view bytes);
  void NoteGrowth(uint64_t size);

  FollowPosition position_;
  const FollowContext& context_;
  std::optional<LogContent> content_;

  uint64_t inspected_size_ = 0;
  std::string encoding_;
  std::string layout_;
  std::unique_ptr<RecordReader> reader_;

  uint64_t seen_size_ = 0;
  absl::Time last_growth_;
};

}  // namespace errsift

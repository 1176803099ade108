#include "client/follow/followed_file.h"

#include <utility>

#include "absl/time/clock.h"
#include "client/input/decode.h"
#include "client/input/text_buffer.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/layout/cutter.h"

namespace errsift {
namespace {

// Enough to reach past a fixed banner to a time.
constexpr size_t kHeadBytes = 256;
constexpr size_t kTailBytes = 1024;

// Fewer bytes if the file ends or cannot be read.
std::string BytesAt(const InputFile& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(file.ReadAt(offset, bytes).value_or(0));
  return bytes;
}

uint64_t TailHash(const InputFile& file, uint64_t offset) {
  const size_t size = std::min<uint64_t>(offset, kTailBytes);
  return StableHash(BytesAt(file, offset - size, size));
}

void MoveTo(const InputFile& file, uint64_t offset, FollowPosition& position) {
  position.offset = offset;
  position.head = BytesAt(file, 0, std::min<uint64_t>(offset, kHeadBytes));
  position.tail_hash = TailHash(file, offset);
}

}  // namespace

bool FollowedFile::IsContinuedBy(const InputFile& file) const {
  return position_.offset == 0 || (BytesAt(file, 0, position_.head.size()) == position_.head &&
                                   TailHash(file, position_.offset) == position_.tail_hash);
}

bool FollowedFile::IsAheadOf(const InputFile& file) const {
  const std::string head = BytesAt(file, 0, position_.head.size());
  return static_cast<uint64_t>(file.Stat().st_size) < position_.offset && !head.empty() &&
         position_.head.starts_with(head);
}

absl::Status FollowedFile::Attach(LogContent content) {
  seen_size_ = content.file.Stat().st_size;
  if (seen_size_ < position_.offset) {
    // Of an unacknowledged batch, the copy may still hold a part.
    position_.unacknowledged_bytes -=
        std::min(position_.unacknowledged_bytes, position_.offset - seen_size_);
    MoveTo(content.file, seen_size_, position_);
  }
  position_.inode = content.stored.st_ino;
  position_.archive_ns = 0;
  last_growth_ = std::min(absl::Now(), absl::FromUnixNanos(ChangedNs(content.stored)));
  content_ = std::move(content);
  return context_.store.Save(position_);
}

bool FollowedFile::IsSpent() const {
  return static_cast<uint64_t>(content_->file.Stat().st_size) == position_.offset &&
         position_.unacknowledged_bytes == 0 && absl::Now() - last_growth_ >= context_.options.hold;
}

void FollowedFile::NoteGrowth(uint64_t size) {
  if (std::exchange(seen_size_, size) != size) last_growth_ = absl::Now();
}

absl::Status FollowedFile::Inspect() {
  NoteGrowth(content_->file.Stat().st_size);
  if (reader_ != nullptr && (inspected_size_ > kDetectBytes || inspected_size_ == seen_size_)) {
    return absl::OkStatus();
  }
  std::string head = BytesAt(content_->file, 0, kDetectBytes + 1);
  encoding_ = ChooseEncoding(head, context_.options.encoding);
  if (!ExtendsAscii(encoding_)) {
    return absl::FailedPreconditionError("is in " + encoding_ + ", which cannot be followed");
  }
  RETURN_IF_ERROR(CheckIsText(head));
  inspected_size_ = head.size();
  layout_ = context_.layouts.Detect(encoding_.empty() ? head : DecodeText(head, encoding_),
                                    context_.options.layout);
  ASSIGN_OR_RETURN(reader_, context_.layouts.Open(layout_));
  return absl::OkStatus();
}

absl::StatusOr<bool> FollowedFile::SendBatch(absl::Duration hold, bool is_rotated) {
  if (position_.unacknowledged_bytes > 0) {
    RETURN_IF_ERROR(SendUnacknowledged());
    return position_.unacknowledged_bytes == 0;
  }
  const InputFile& file = content_->file;
  if (seen_size_ <= position_.offset) {
    if (content_->is_archive) {
      position_.archive_ns = ChangedNs(content_->stored);
      Detach();
      RETURN_IF_ERROR(context_.store.Save(position_));
    }
    return false;
  }

  // Decoding can triple a batch.
  const size_t target =
      std::clamp<size_t>(context_.options.chunk_bytes, 1, kMaxBatchBytes / 4 - kBorderReach);
  const size_t size = std::min<uint64_t>(seen_size_ - position_.offset, target + kBorderReach);
  TextBuffer buffer;
  ASSIGN_OR_RETURN(const size_t got, file.ReadAt(position_.offset, buffer.Room(size)));
  buffer.Resize(got);
  const std::string_view text = buffer.text();
  const bool is_quiet = content_->is_archive || absl::Now() - last_growth_ >= hold;
  const bool is_last = position_.offset + got == seen_size_;
  const bool is_whole =
      is_last && is_quiet && (is_rotated || content_->is_archive || text.ends_with('\n'));

  ChunkCutter cutter(*reader_, position_.skipping);
  ChunkCutter::Cut cut = cutter.Next(text, target, is_whole);
  // The newline stays, to show where the record that is skipped ends.
  if (cutter.skipping() && cut.skip == text.size() && !text.empty()) --cut.skip;
  if (cut.take == 0 && !position_.skipping) {
    cut.take = is_last && is_quiet ? text.rfind('\n') + 1 : reader_->SettledSize(text);
  }
  if (cut.skip + cut.take == 0) return false;

  FollowPosition next = position_;
  MoveTo(file, position_.offset + cut.skip + cut.take, next);
  next.skipping = cutter.skipping();
  // All that was read belongs together only if the file was not truncated meanwhile.
  const std::string_view read = text.substr(0, cut.skip + cut.take);
  const std::string_view end = read.substr(read.size() - std::min(read.size(), kTailBytes));
  if (BytesAt(file, next.offset - end.size(), end.size()) != end || WasTruncated()) return false;
  position_ = std::move(next);
  if (cut.take == 0) return true;

  ++position_.sequence;
  position_.unacknowledged_bytes = cut.take;
  position_.layout = layout_;
  position_.now_ms = ReferenceTimeMs(content_->is_archive ? content_->stored : file.Stat());
  RETURN_IF_ERROR(context_.store.Save(position_));
  RETURN_IF_ERROR(Send(text.substr(cut.skip, cut.take)));
  return true;
}

absl::Status FollowedFile::SendUnacknowledged() {
  const size_t size = position_.unacknowledged_bytes;
  TextBuffer buffer;
  ASSIGN_OR_RETURN(const size_t got,
                   content_->file.ReadAt(position_.offset - size, buffer.Room(size)));
  buffer.Resize(got);
  return got < size || WasTruncated() ? absl::OkStatus() : Send(buffer.text());
}

absl::Status FollowedFile::Send(std::string_view bytes) {
  TextBuffer decoded;
  if (!encoding_.empty()) {
    decoded.Assign(DecodeText(bytes, encoding_));
    bytes = decoded.text();
  }
  const InputChunk chunk{bytes, position_.layout, position_.path, position_.sequence,
                         position_.now_ms};
  RETURN_IF_ERROR(context_.send(chunk, position_.producer_id, position_.sequence));
  position_.unacknowledged_bytes = 0;
  return context_.store.Save(position_);
}

}  // namespace errsift

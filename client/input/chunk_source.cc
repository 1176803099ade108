#include "client/input/chunk_source.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "absl/time/clock.h"
#include "client/input/decode.h"
#include "core/base/status.h"
#include "core/layout/cutter.h"

namespace errsift {
namespace {

// How much is read past a chunk's usual size, at first, to find a border.
constexpr size_t kFirstLookAhead = 16 << 10;

// How long the last record of a silent pipe waits for more lines.
constexpr absl::Duration kLongPause = absl::Seconds(1);

absl::Status ReadExactly(const InputFile& file, uint64_t offset, size_t size, TextBuffer& buffer) {
  buffer.Resize(0);
  ASSIGN_OR_RETURN(const size_t got, file.ReadAt(offset, buffer.Room(size)));
  if (got < size) return absl::DataLossError("was truncated while it was being read");
  buffer.Resize(size);
  return absl::OkStatus();
}

}  // namespace

absl::Status ClaimedChunk::Load() {
  if (file == nullptr) return absl::OkStatus();
  return ReadExactly(*std::exchange(file, nullptr), offset, size, buffer);
}

ChunkSource::ChunkSource(const Layouts& layouts, const InputOptions& options, InputFile file)
    : layouts_(layouts),
      options_(options),
      target_(std::clamp<size_t>(options.chunk_bytes, 1, kMaxBatchBytes - kBorderReach)),
      file_(std::make_shared<const InputFile>(std::move(file))),
      status_(file_->Stat()) {}

absl::StatusOr<std::unique_ptr<ChunkSource>> ChunkSource::Open(const std::string& path,
                                                               const Layouts& layouts,
                                                               const InputOptions& options) {
  ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  const int descriptor = file.descriptor();
  auto source = std::make_unique<ChunkSource>(layouts, options, std::move(file));
  const struct stat& status = source->status_;
  // A larger pipe lets the writer run on while a chunk is parsed.
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
  const off_t start = S_ISREG(status.st_mode) ? lseek(descriptor, 0, SEEK_CUR) : -1;

  ASSIGN_OR_RETURN(TextSource text,
                   OpenText(std::make_unique<DescriptorSource>(descriptor), options.encoding));
  source->head_ = text.source->head();
  source->stream_ = std::move(text.source);
  RETURN_IF_ERROR(source->DetectLayout());
  // The size of a file in /proc, which is 0, says nothing.
  if (text.is_verbatim && start >= 0 && start < status.st_size && source->reader_->seekable()) {
    source->offset_ = start;
  }
  return source;
}

absl::Status ChunkSource::DetectLayout() {
  if (reader_ != nullptr && detected_from_ == head_.size()) return absl::OkStatus();
  detected_from_ = head_.size();
  layout_ = layouts_.Detect(head_, options_.layout);
  ASSIGN_OR_RETURN(reader_, layouts_.Open(layout_));
  return absl::OkStatus();
}

uint64_t ChunkSource::bytes_done() const {
  if (offset_) return *offset_;
  return S_ISREG(status_.st_mode) ? lseek(file_->descriptor(), 0, SEEK_CUR) : streamed_;
}

absl::StatusOr<bool> ChunkSource::Next(ClaimedChunk& chunk, const std::atomic<bool>& stop) {
  if (offset_) {
    if (*offset_ == static_cast<uint64_t>(status_.st_size)) return false;
    ASSIGN_OR_RETURN(const std::optional<uint64_t> end, FindBorderInFile(*offset_ + target_));
    if (end) {
      chunk.file = file_;
      chunk.offset = std::exchange(*offset_, *end);
      chunk.size = *end - chunk.offset;
    } else {  // only a stream can skip the far end of a record
      if (lseek(file_->descriptor(), *offset_, SEEK_SET) < 0) return FileError("cannot be read");
      stream_ = std::make_unique<DescriptorSource>(file_->descriptor());
      offset_.reset();
      pending_.Resize(0);
    }
  }
  if (!offset_) {
    ASSIGN_OR_RETURN(const bool found, NextFromStream(chunk, stop));
    if (!found) return false;
  }
  chunk.layout = layout_;
  chunk.now_ms = ReferenceTimeMs(status_);
  return true;
}

absl::StatusOr<std::optional<uint64_t>> ChunkSource::FindBorderInFile(uint64_t from) {
  const uint64_t size = status_.st_size;
  if (from >= size) return size;
  for (size_t window = kFirstLookAhead; window <= kBorderReach; window *= 4) {
    const bool is_whole = from + window >= size;
    RETURN_IF_ERROR(ReadExactly(*file_, from, is_whole ? size - from : window, pending_));
    if (const auto border = reader_->FindBorder(pending_.text(), 0, Border::kSure, is_whole)) {
      return from + *border;
    }
    if (is_whole) return size;
  }
  return std::nullopt;
}

absl::StatusOr<bool> ChunkSource::NextFromStream(ClaimedChunk& chunk,
                                                 const std::atomic<bool>& stop) {
  const bool may_pause = !S_ISREG(status_.st_mode);
  size_t look_ahead = kFirstLookAhead;
  size_t take = 0;
  while (take == 0) {
    if (stop || (ended_ && pending_.size() == 0)) return false;
    const size_t wanted = target_ + look_ahead;
    if (ended_ || pending_.size() >= wanted) {
      RETURN_IF_ERROR(DetectLayout());
      ChunkCutter cutter(*reader_, skipping_);
      const ChunkCutter::Cut cut = cutter.Next(pending_.text(), target_, ended_);
      skipping_ = cutter.skipping();
      if (cut.skip > 0) pending_.RemovePrefix(cut.skip);
      take = cut.take;
      look_ahead = cut.skip > 0 ? kFirstLookAhead : std::min(4 * look_ahead, kBorderReach);
    } else if (may_pause && options_.flush_on_pause && absl::Now() >= flush_at_) {
      RETURN_IF_ERROR(DetectLayout());
      take = SizeToFlush();
    } else if (!may_pause || stream_->Await(kShortPause / 2)) {
      RETURN_IF_ERROR(ReadMore(wanted));
    }
  }
  if (pending_.size() > take) flush_at_ = absl::Now() + kShortPause;
  std::swap(chunk.buffer, pending_);
  pending_.Assign(chunk.buffer.text().substr(take));
  chunk.buffer.Resize(take);
  return true;
}

absl::Status ChunkSource::ReadMore(size_t wanted) {
  const std::span<char> room = pending_.Room(wanted - pending_.size());
  ASSIGN_OR_RETURN(const size_t got, stream_->Read(room));
  pending_.Resize(pending_.size() + got);
  ended_ = got == 0;
  if (streamed_ + got > head_.size() && head_.size() <= kDetectBytes) {
    const std::string_view fresh =
        std::string_view(room.data(), got).substr(head_.size() - streamed_);
    head_.append(fresh.substr(0, kDetectBytes + 1 - head_.size()));
  }
  streamed_ += got;
  last_read_ = absl::Now();
  flush_at_ = std::min(flush_at_, last_read_ + kShortPause);
  return absl::OkStatus();
}

// At first only the records that are surely complete, and after a long pause all whole lines.
size_t ChunkSource::SizeToFlush() {
  const std::string_view text = pending_.text();
  const bool silent =
      absl::Now() >= last_read_ + kLongPause && !stream_->Await(absl::ZeroDuration());
  flush_at_ = silent ? absl::InfiniteFuture()
                     : std::max(last_read_ + kLongPause, absl::Now() + kShortPause);
  if (skipping_) {
    if (const auto border = reader_->FindBorder(text, 0, Border::kLikely, silent)) {
      pending_.RemovePrefix(*border);
      skipping_ = false;
      flush_at_ = absl::Now();
    }
    return 0;
  }
  return silent ? text.rfind('\n') + 1 : reader_->SettledSize(text);
}

}  // namespace errsift

// Cuts one input into chunks of whole records.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "client/input/byte_source.h"
#include "client/input/files.h"
#include "client/input/input.h"
#include "client/input/text_buffer.h"

namespace errsift {

// A chunk that one worker has claimed. In a regular file only its place is found in turn; the
// workers then read side by side, each into its own cache.
struct ClaimedChunk {
  // Reads the text, if that is still to do.
  absl::Status Load();

  TextBuffer buffer;
  std::string layout;
  int64_t now_ms = 0;
  std::shared_ptr<const InputFile> file;  // set while the text is unread
  uint64_t offset = 0;
  size_t size = 0;
};

// For one thread at a time. Its errors do not name the path.
class ChunkSource {
 public:
  static absl::StatusOr<std::unique_ptr<ChunkSource>> Open(const std::string& path,
                                                           const Layouts& layouts,
                                                           const InputOptions& options);
  ChunkSource(const Layouts& layouts, const InputOptions& options, InputFile file);

  // False at the end, or once `stop` is set.
  absl::StatusOr<bool> Next(ClaimedChunk& chunk, const std::atomic<bool>& stop);

  // How far the file, as it is stored, has been read.
  uint64_t bytes_done() const;

 private:
  absl::Status DetectLayout();
  absl::StatusOr<std::optional<uint64_t>> FindBorderInFile(uint64_t from);
  absl::StatusOr<bool> NextFromStream(ClaimedChunk& chunk, const std::atomic<bool>& stop);
  absl::Status ReadMore(size_t wanted);
  size_t SizeToFlush();

  const Layouts& layouts_;
  const InputOptions& options_;
  const size_t target_;
  const std::shared_ptr<const InputFile> file_;
  const struct stat status_;

  std::string head_;  // what the layout is detected from; a slow pipe keeps adding to it
  size_t detected_from_ = 0;
  std::string layout_;
  std::unique_ptr<RecordReader> reader_;

  std::optional<uint64_t> offset_;  // of the next chunk, while the file is read side by side

  std::unique_ptr<ByteSource> stream_;
  TextBuffer pending_;
  uint64_t streamed_ = 0;
  bool ended_ = false;
  bool skipping_ = false;
  absl::Time last_read_;
  absl::Time flush_at_ = absl::InfiniteFuture();
};

}  // namespace errsift

// An open file or folder, closed with the object. Files are made readable by their owner alone.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace errsift {

class JournalFile {
 public:
  // `flags` as for open(2).
  static absl::StatusOr<JournalFile> Open(const std::string& path, int flags);

  JournalFile(JournalFile&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  JournalFile& operator=(JournalFile&&) = delete;
  ~JournalFile();

  int descriptor() const { return descriptor_; }

  absl::Status Sync() const;

  // The next `size` bytes, or fewer at the end.
  absl::StatusOr<std::string> Read(size_t size) const;

 private:
  JournalFile(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

  int descriptor_;
  std::string path_;
};

// UNAVAILABLE: "cannot ACTION PATH: " and errno's text.
absl::Status JournalFileError(std::string_view action, const std::string& path);

}  // namespace errsift

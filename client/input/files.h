// Finding and opening the files that the user names.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace errsift {

// "PATH: No such file or directory", from errno.
absl::Status FileError(std::string_view path);

// The status with "PATH: " before its message.
absl::Status NamePath(std::string_view path, const absl::Status& status);

// An open file. Threads may share it for ReadAt.
class InputFile {
 public:
  // "-" is standard input.
  static absl::StatusOr<InputFile> Open(const std::string& path);

  explicit InputFile(int descriptor) : descriptor_(descriptor) {}
  InputFile(InputFile&& other) noexcept;
  InputFile& operator=(InputFile&& other) noexcept;
  ~InputFile();

  int descriptor() const { return descriptor_; }
  struct stat Stat() const;

  // Fills `buffer` unless the file ends first, and returns how much it read.
  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const;

 private:
  int descriptor_;
};

struct InputPath {
  std::string path;
  bool in_folder = false;
};

// The path itself, or the regular files below a folder in order of name, without hidden ones.
absl::StatusOr<std::vector<InputPath>> ListInputs(const std::string& path);

// What a date with no year is placed by: when the file last changed, or else the clock.
int64_t ReferenceTimeMs(const struct stat& status);

}  // namespace errsift

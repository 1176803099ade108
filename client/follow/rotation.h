// Finds the files that rotation makes of a log.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/follow/position.h"

namespace errsift {

// Whether `rotated` is named as a rotation of `log`: for app.log, app.log.1, app.log-20260301,
// app.1.log or app-2026-03-01.log, each perhaps with .gz or the like.
bool IsRotationOf(std::string_view rotated, std::string_view log);

// The path without .gz or the like.
std::string_view WithoutCompression(std::string_view path);

// What every rotation's path starts with.
std::string_view RotationStem(std::string_view log);

struct ListedFile {
  std::string path;
  uint64_t inode = 0;
  int64_t changed_ns = 0;
};

// The regular files of folders, each listed once.
class FolderListings {
 public:
  // In order of path.
  std::span<const ListedFile> Beside(const std::string& path);
  const ListedFile* Find(const std::string& path);

  // The oldest first.
  std::vector<const ListedFile*> RotationsOf(const std::string& path);

  // Whether the log and its rotations still have the names that were listed.
  bool IsCurrent(const std::string& path);

 private:
  std::map<std::string, std::vector<ListedFile>> folders_;
};

// A log's text. For a compressed file that is a decompressed copy.
struct LogContent {
  static absl::StatusOr<LogContent> Open(const ListedFile& listed, const PositionStore& store);

  InputFile file;
  struct stat stored{};  // of the file on disk
  bool is_archive = false;
};

int64_t ChangedNs(const struct stat& status);

}  // namespace errsift

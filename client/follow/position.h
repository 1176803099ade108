// How far each followed file has been sent, kept on disk. docs/layouts.md describes the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/input/files.h"

namespace errsift {

// It follows the content, which rotation may rename, copy or compress.
struct FollowPosition {
  std::string producer_id;
  std::string root;      // the file or folder that the user named
  std::string path;      // the name that the logger writes to
  int64_t since_ns = 0;  // rotated files of `path` that changed later are ours to send
  uint64_t inode = 0;
  int64_t archive_ns = 0;  // when it is a compressed file and all sent, that file's time

  uint64_t offset = 0;     // the end of the last batch
  std::string head;        // the first bytes before `offset`
  uint64_t tail_hash = 0;  // of the last bytes before `offset`
  bool skipping = false;   // `offset` is inside a record that is too long

  uint64_t sequence = 0;  // of the last batch, which the rest describes while it is unacknowledged
  uint64_t unacknowledged_bytes = 0;
  int64_t now_ms = 0;
  std::string layout;
};

// The positions of one destination: a file for each.
class PositionStore {
 public:
  static absl::StatusOr<PositionStore> Open(const std::string& state_folder,
                                            const std::string& destination);

  // Keeps other processes from following `path` to this destination while the store lives.
  absl::Status Lock(const std::string& path);

  // Whether `path` is one of the state folder's own files.
  bool Holds(const std::string& path) const {
    const std::filesystem::path file = path;
    return file.parent_path().parent_path() == folder_.parent_path() &&
           (file.parent_path() == folder_ || file.extension() == ".position");
  }

  absl::StatusOr<std::vector<FollowPosition>> Load() const;

  // Atomic, and durable on return.
  absl::Status Save(const FollowPosition& position) const;
  void Remove(const FollowPosition& position) const;

  // A file with no name, on the store's disk.
  absl::StatusOr<InputFile> CreateScratchFile() const;

 private:
  explicit PositionStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::filesystem::path folder_;
  std::map<std::string, InputFile> locks_;
};

absl::Status WriteFully(const InputFile& file, std::string_view bytes);

}  // namespace errsift

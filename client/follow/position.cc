#include "client/follow/position.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {
namespace {

constexpr std::string_view kPositionFormat = "errsift-position-1";
constexpr mode_t kOwnerOnly = 0600;  // a position holds the first bytes of a log

std::string HashedName(const std::string& text) {
  return absl::StrCat(absl::Hex(StableHash(text), absl::kZeroPad16));
}

// Applies `transfer` to each field, in stored order.
template <typename Position, typename Transfer>
void ForEachStoredField(Position& p, Transfer transfer) {
  const auto text = [&](auto& field) { transfer(std::quoted(field)); };
  text(p.producer_id);
  text(p.root);
  text(p.path);
  transfer(p.since_ns);
  transfer(p.inode);
  transfer(p.archive_ns);
  transfer(p.offset);
  text(p.head);
  transfer(p.tail_hash);
  transfer(p.skipping);
  transfer(p.sequence);
  transfer(p.unacknowledged_bytes);
  transfer(p.now_ms);
  text(p.layout);
}

absl::StatusOr<std::filesystem::path> DefaultStateFolder() {
  for (const auto& [variable, below] : {std::pair("XDG_STATE_HOME", "errsift/follow"),
                                        std::pair("HOME", ".local/state/errsift/follow")}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') return std::filesystem::path(base) / below;
  }
  return absl::FailedPreconditionError(
      "there is no folder to keep positions in: set XDG_STATE_HOME or HOME, or name one");
}

}  // namespace

absl::Status WriteFully(const InputFile& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.descriptor(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return FileError("cannot be written");
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return absl::OkStatus();
}

absl::StatusOr<PositionStore> PositionStore::Open(const std::string& state_folder,
                                                  const std::string& destination) {
  std::filesystem::path folder = state_folder;
  if (folder.empty()) {
    ASSIGN_OR_RETURN(folder, DefaultStateFolder());
  }
  folder /= HashedName(destination);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) folder = std::filesystem::canonical(folder, error);
  if (error)
    return absl::ErrnoToStatus(error.value(), folder.native() + ": cannot keep positions here");
  return PositionStore(std::move(folder));
}

absl::Status PositionStore::Lock(const std::string& path) {
  if (locks_.contains(path)) return absl::OkStatus();
  const std::filesystem::path name = folder_ / (HashedName(path) + ".lock");
  InputFile lock(open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kOwnerOnly));
  if (lock.descriptor() < 0) return FileError(name.native());
  if (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError(name.native());
    return absl::FailedPreconditionError(
        path + ": another errsift already follows it to this server and tenant");
  }
  locks_.emplace(path, std::move(lock));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FollowPosition>> PositionStore::Load() const {
  ASSIGN_OR_RETURN(const std::vector<InputPath> files, ListInputs(folder_));
  std::vector<FollowPosition> positions;
  for (const InputPath& file : files) {
    if (!file.path.ends_with(".position")) continue;
    std::ifstream in(file.path, std::ios::binary);
    if (!in && errno == ENOENT) continue;  // another process has just removed its own
    std::string format;
    in >> format;
    ForEachStoredField(positions.emplace_back(), [&](auto&& field) { in >> field; });
    const FollowPosition& position = positions.back();
    if (!in || format != kPositionFormat || position.unacknowledged_bytes > position.offset) {
      return absl::DataLossError(file.path + ": is not a saved position that this version can " +
                                 "read; removing it makes its log be sent again from the start");
    }
  }
  return positions;
}

absl::Status PositionStore::Save(const FollowPosition& position) const {
  std::ostringstream out;
  out << kPositionFormat << '\n';
  ForEachStoredField(position, [&](auto&& field) { out << field << '\n'; });

  const std::filesystem::path name = folder_ / (position.producer_id + ".position");
  const std::string draft = name.native() + ".new";
  const InputFile file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kOwnerOnly));
  if (file.descriptor() < 0) return FileError(draft);
  RETURN_IF_ERROR(NamePath(draft, WriteFully(file, out.str())));
  if (fsync(file.descriptor()) != 0 || rename(draft.c_str(), name.c_str()) != 0)
    return FileError(draft);
  const InputFile folder(open(folder_.c_str(), O_RDONLY | O_CLOEXEC));
  return fsync(folder.descriptor()) == 0 ? absl::OkStatus() : FileError(folder_.native());
}

void PositionStore::Remove(const FollowPosition& position) const {
  unlink((folder_ / (position.producer_id + ".position")).c_str());
}

absl::StatusOr<InputFile> PositionStore::CreateScratchFile() const {
  std::string name = folder_ / "scratch-XXXXXX";
  InputFile file(mkostemp(name.data(), O_CLOEXEC));
  if (file.descriptor() < 0) return FileError(name);
  unlink(name.c_str());
  return file;
}

}  // namespace errsift

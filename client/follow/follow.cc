#include "client/follow/follow.h"

#include <unistd.h>

#include <algorithm>
#include <list>
#include <random>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/follow/followed_file.h"
#include "client/input/decode.h"
#include "core/base/status.h"

namespace errsift {
namespace {

namespace fs = std::filesystem;

// At a stop, a last record is sent unless its writer may be in the middle of it.
constexpr absl::Duration kHoldAtStop = absl::Milliseconds(300);

std::string NewProducerId() {
  std::random_device random;
  return absl::StrFormat("follow-%08x%08x%08x%08x", random(), random(), random(), random());
}

bool StartAlike(const InputFile& copy, const InputFile& original) {
  std::string first(1024, '\0');
  first.resize(copy.ReadAt(0, first).value_or(0));
  std::string second(first.size(), '\0');
  second.resize(original.ReadAt(0, second).value_or(0));
  return first == second;
}

// Keeps a FollowedFile for each generation of each log, for as long as it is on disk, so that no
// generation is taken for a new one.
class Follower {
 public:
  Follower(std::vector<std::string> roots, PositionStore store, const Layouts& layouts,
           const FollowOptions& options, FollowSink send)
      : roots_(std::move(roots)),
        store_(std::move(store)),
        context_{layouts, options, store_, send} {}

  absl::Status Start() {
    for (const std::string& root : roots_) RETURN_IF_ERROR(store_.Lock(root));
    RETURN_IF_ERROR(ListLogs());
    for (const auto& [path, log] : logs_) RETURN_IF_ERROR(store_.Lock(path));
    ASSIGN_OR_RETURN(std::vector<FollowPosition> positions, store_.Load());
    for (FollowPosition& position : positions) {
      if (logs_.contains(position.path) || std::ranges::count(roots_, position.root) > 0) {
        files_.emplace_back(std::move(position), context_);
      }
    }
    for (const std::string& root : roots_) {
      const auto is_known = [&](const FollowedFile& file) { return file.position().root == root; };
      struct stat status{};
      if (stat(root.c_str(), &status) != 0 || access(root.c_str(), R_OK) != 0) {
        if (errno == ENOENT && std::ranges::any_of(files_, is_known)) continue;  // mid-rotation
        return NamePath(root, FileError("cannot be opened"));
      }
      if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
        return absl::InvalidArgumentError(root + ": only files and folders can be followed");
      }
    }
    return absl::OkStatus();
  }

  // Brings the followed files in line with the disk.
  absl::Status Scan() {
    // A copy is whole before its original is truncated, so listing afterwards finds it.
    for (FollowedFile& file : files_) {
      if (file.is_open() && file.WasTruncated()) file.Detach();
    }
    RETURN_IF_ERROR(ListLogs());
    claimed_.clear();
    for (FollowedFile& file : files_) {
      if (file.is_open() && (IsOutOfSight(file) || WasReplaced(file))) file.Detach();
      if (file.is_open()) claimed_.insert(Identity(file.position().path, file.position().inode));
    }
    // Every file gets its own inode back before any may look for a copy.
    std::vector<std::list<FollowedFile>::iterator> lost;
    for (auto file = files_.begin(); file != files_.end(); ++file) {
      ASSIGN_OR_RETURN(const bool found, file->is_open() ? true : FindByInode(*file));
      if (!found) lost.push_back(file);
    }
    std::set<std::string> rotated;
    std::vector<std::list<FollowedFile>::iterator> gone;
    for (const auto& file : lost) {
      rotated.insert(file->position().path);
      ASSIGN_OR_RETURN(const bool found, FindCopy(*file));
      if (!found) gone.push_back(file);
    }
    // A position is given up only if no file was renamed under the scan.
    const auto is_stale = [&](const auto& file) {
      return !listings_.IsCurrent(file->position().path);
    };
    if (std::ranges::any_of(gone, is_stale)) return absl::OkStatus();
    for (const auto& [path, log] : logs_)
      RETURN_IF_ERROR(AddNewFiles(path, log, rotated.contains(path)));
    for (const auto& file : gone) {
      if (file->position().unacknowledged_bytes > 0) {
        Note(file->position().path +
             ": the last batch was never acknowledged, and is no longer on disk");
      }
      store_.Remove(file->position());
      files_.erase(file);
    }
    return absl::OkStatus();
  }

  // Gives each file one turn. Returns whether any moved on.
  absl::StatusOr<bool> SendRound(absl::Duration hold) {
    bool moved = false;
    for (FollowedFile& file : files_) {
      if (!file.is_open()) continue;
      const FollowPosition& position = file.position();
      if (const absl::Status fit = file.Inspect(); !fit.ok()) {
        std::error_code error;
        RETURN_IF_ERROR(Skip(position.path, fs::is_directory(position.root, error), fit));
        continue;
      }
      const ListedFile* live = listings_.Find(position.path);
      ASSIGN_OR_RETURN(const bool sent,
                       file.SendBatch(hold, live == nullptr || live->inode != position.inode));
      moved |= sent;
    }
    return moved;
  }

 private:
  // A name that a logger writes to.
  struct Log {
    std::string root;
    bool in_folder = false;
    bool with_history = false;  // the user named its rotations too
  };

  static std::pair<std::string, uint64_t> Identity(const std::string& path, uint64_t inode) {
    return {path.substr(0, path.rfind('/')), inode};
  }
  bool IsClaimed(const ListedFile& file) const {
    return claimed_.contains(Identity(file.path, file.inode));
  }

  void Note(const std::string& note) {
    if (context_.options.note && noted_.insert(note).second) context_.options.note(note);
  }

  absl::Status Skip(const std::string& path, bool may_skip, const absl::Status& reason) {
    if (!may_skip) return NamePath(path, reason);
    Note("skipped " + std::string(NamePath(path, reason).message()));
    return absl::OkStatus();
  }

  absl::Status ListLogs() {
    listings_ = {};
    logs_.clear();
    for (const std::string& root : roots_) {
      const absl::StatusOr<std::vector<InputPath>> inputs = ListInputs(root);
      if (absl::IsNotFound(inputs.status())) continue;  // a folder went away while it was listed
      RETURN_IF_ERROR(inputs.status());
      for (const InputPath& input : *inputs) {
        std::error_code error;
        const std::string path = fs::weakly_canonical(input.path, error);
        if (!error && !store_.Holds(path)) logs_.try_emplace(path, Log{root, input.in_folder});
      }
    }
    for (const FollowedFile& file : files_) {
      const FollowPosition& position = file.position();
      logs_.try_emplace(position.path, Log{position.root, true});
    }
    std::vector<std::string> rotations;
    for (auto& [path, log] : logs_) {
      for (const ListedFile* rotation : listings_.RotationsOf(path)) {
        if (!logs_.contains(rotation->path)) continue;
        log.with_history = true;
        rotations.push_back(rotation->path);
      }
    }
    for (const std::string& path : rotations) logs_.erase(path);
    return absl::OkStatus();
  }

  const ListedFile* FindListed(const FollowPosition& position) {
    if (const ListedFile* live = listings_.Find(position.path);
        live && live->inode == position.inode) {
      return live;
    }
    const std::span<const ListedFile> files = listings_.Beside(position.path);
    const auto found = std::ranges::find(files, position.inode, &ListedFile::inode);
    return found == files.end() ? nullptr : &*found;
  }

  // An open file is read to its end wherever it went.
  bool IsOutOfSight(const FollowedFile& file) {
    return FindListed(file.position()) == nullptr && file.IsSpent();
  }

  // Editors and rsync write a longer copy, and rename it over the file.
  bool WasReplaced(const FollowedFile& file) {
    const ListedFile* live = listings_.Find(file.position().path);
    if (live == nullptr || file.position().offset == 0 || file.content().Stat().st_nlink > 0 ||
        file.is_archive()) {
      return false;
    }
    const absl::StatusOr<InputFile> copy = InputFile::Open(live->path);
    return copy.ok() && file.IsContinuedBy(*copy);
  }

  absl::Status Attach(FollowedFile& file, const ListedFile& listed, LogContent content) {
    claimed_.insert(Identity(listed.path, listed.inode));
    return file.Attach(std::move(content));
  }

  absl::StatusOr<bool> FindByInode(FollowedFile& file) {
    const ListedFile* listed = FindListed(file.position());
    if (listed == nullptr || IsClaimed(*listed)) return false;
    if (file.position().archive_ns != 0) {
      if (listed->changed_ns != file.position().archive_ns) return false;
      claimed_.insert(Identity(listed->path, listed->inode));
      return true;
    }
    // An empty log has no content to know it by, and another file may have been given its inode.
    const std::string& path = file.position().path;
    if (file.position().offset == 0 && listed->path != path && !IsRotationOf(listed->path, path)) {
      return false;
    }
    absl::StatusOr<LogContent> content = LogContent::Open(*listed, store_);
    if (!content.ok() || !file.IsContinuedBy(content->file)) return false;
    RETURN_IF_ERROR(Attach(file, *listed, *std::move(content)));
    return true;
  }

  absl::StatusOr<bool> FindCopy(FollowedFile& file) {
    const FollowPosition& position = file.position();
    if (position.offset == 0) return false;
    std::vector<const ListedFile*> candidates = listings_.RotationsOf(position.path);
    std::erase_if(candidates, [&](auto* listed) { return listed->changed_ns < position.since_ns; });
    if (const ListedFile* live = listings_.Find(position.path)) candidates.push_back(live);
    for (const ListedFile* listed : candidates) {
      if (IsClaimed(*listed)) continue;
      absl::StatusOr<LogContent> content = LogContent::Open(*listed, store_);
      if (!content.ok()) continue;
      // Lines written between a copy and its truncation were sent, but are in no file.
      if (file.IsContinuedBy(content->file) ||
          (listed->path != position.path && file.IsAheadOf(content->file))) {
        RETURN_IF_ERROR(Attach(file, *listed, *std::move(content)));
        return true;
      }
    }
    return false;
  }

  // Whether a file that looks like a rotation only repeats one that is being followed: a copy
  // whose original is not yet truncated, or a compressed file whose original is still open.
  bool IsTwin(const std::string& path, const LogContent& content, bool was_rotated) {
    const ListedFile* live = listings_.Find(path);
    for (const FollowedFile& file : files_) {
      const FollowPosition& position = file.position();
      if (!file.is_open() || position.path != path) continue;
      const bool is_live = live != nullptr && live->inode == position.inode;
      if (is_live ? was_rotated : !content.is_archive) continue;
      if (StartAlike(content.file, file.content()) ||
          (position.offset > 0 &&
           (file.IsContinuedBy(content.file) || file.IsAheadOf(content.file)))) {
        return true;
      }
    }
    return false;
  }

  absl::Status AddNewFiles(const std::string& path, const Log& log, bool was_rotated) {
    const ListedFile* live = listings_.Find(path);
    std::vector<const ListedFile*> found = listings_.RotationsOf(path);
    if (live != nullptr) found.push_back(live);
    std::erase_if(found, [&](const ListedFile* listed) { return IsClaimed(*listed); });
    if (found.empty()) return absl::OkStatus();

    const auto known =
        std::ranges::find(files_, path, [](auto& file) { return file.position().path; });
    int64_t since_ns = 0;
    if (known != files_.end()) {
      since_ns = known->position().since_ns;
    } else if (!log.with_history) {
      for (const ListedFile* listed : found) {
        if (listed != live) since_ns = std::max(since_ns, listed->changed_ns + 1);
      }
    }
    for (const ListedFile* listed : found) {
      const std::string uncompressed(WithoutCompression(listed->path));
      const bool being_compressed = uncompressed != listed->path && listings_.Find(uncompressed);
      if (listed != live && (listed->changed_ns < since_ns || being_compressed)) continue;
      if (IsClaimed(*listed)) continue;
      absl::StatusOr<LogContent> content = LogContent::Open(*listed, store_);
      if (absl::IsNotFound(content.status())) continue;
      if (!content.ok()) {
        const bool may_skip = log.in_folder || listed != live || known != files_.end();
        RETURN_IF_ERROR(Skip(listed->path, may_skip, content.status()));
        continue;
      }
      if (listed != live &&
          (content->file.Stat().st_size == 0 || IsTwin(path, *content, was_rotated))) {
        continue;
      }
      RETURN_IF_ERROR(store_.Lock(path));
      FollowedFile& file =
          files_.emplace_back(FollowPosition{NewProducerId(), log.root, path, since_ns}, context_);
      RETURN_IF_ERROR(Attach(file, *listed, *std::move(content)));
    }
    return absl::OkStatus();
  }

  const std::vector<std::string> roots_;
  PositionStore store_;
  const FollowContext context_;
  std::list<FollowedFile> files_;
  std::set<std::string> noted_;

  // As of the last scan.
  FolderListings listings_;
  std::map<std::string, Log> logs_;
  std::set<std::pair<std::string, uint64_t>> claimed_;  // folder and inode
};

}  // namespace

absl::Status Follow(std::span<const std::string> paths, const Layouts& layouts,
                    const FollowOptions& options, const std::atomic<bool>& stop, FollowSink send) {
  RETURN_IF_ERROR(layouts.Open(options.layout).status());
  RETURN_IF_ERROR(CheckEncoding(options.encoding));
  std::vector<std::string> roots;
  for (const std::string& path : paths) {
    if (path == "-")
      return absl::InvalidArgumentError(
          "standard input cannot be followed; it is read until it ends");
    std::error_code error;
    roots.push_back(fs::absolute(path, error).lexically_normal());
  }
  ASSIGN_OR_RETURN(PositionStore store,
                   PositionStore::Open(options.state_folder, options.destination));
  Follower follower(std::move(roots), std::move(store), layouts, options, send);
  RETURN_IF_ERROR(follower.Start());

  for (absl::Time next_scan = absl::InfinitePast(); !stop;) {
    if (absl::Now() >= next_scan) {
      RETURN_IF_ERROR(follower.Scan());
      next_scan = absl::Now() + options.poll_interval;
    }
    const absl::StatusOr<bool> moved = follower.SendRound(options.hold);
    if (!moved.ok()) return stop ? absl::OkStatus() : moved.status();
    if (!*moved) absl::SleepFor(next_scan - absl::Now());
  }
  // What this round leaves is sent after the next start.
  follower.SendRound(std::min(options.hold, kHoldAtStop)).IgnoreError();
  return absl::OkStatus();
}

}  // namespace errsift

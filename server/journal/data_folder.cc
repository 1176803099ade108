#include "server/journal/data_folder.h"

#include <fcntl.h>
#include <glog/logging.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <tuple>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "server/journal/schema.h"

namespace errsift {
namespace {

// SQLite takes a damaged or missing write-ahead log for one that a crash cut short, and silently
// opens an older state. So the mark file notes each commit after it is on the disk. The mark is
// never synced: it may lag, but cannot run ahead.
constexpr std::string_view kReadCommits = "SELECT id, commits FROM errsift_store";

std::string MarkText(const SqlRow& row) {
  return absl::StrFormat("%019d %019d\n", row[0].number, row[1].number);
}

// 0 if the mark is absent or another store's.
int64_t MarkedCommits(const std::string& path, int64_t store_id) {
  const absl::StatusOr<JournalFile> file = JournalFile::Open(path, O_RDONLY);
  if (!file.ok()) return 0;
  const std::pair<std::string, std::string> fields =
      absl::StrSplit(file->Read(64).value_or(""), ' ');
  int64_t id = 0;
  int64_t commits = 0;
  const bool read =
      absl::SimpleAtoi(fields.first, &id) && absl::SimpleAtoi(fields.second, &commits);
  return read && id == store_id ? commits : 0;
}

// -1 if there is no such file.
int64_t SizeOfFile(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0) return status.st_size;
  return errno == ENOENT ? -1 : 1;  // opening it will name any other fault
}

// Makes it and its missing parents, so that they survive a loss of power.
absl::Status MakePrivateFolder(const std::filesystem::path& path) {
  if (SizeOfFile(path) >= 0) return absl::OkStatus();
  RETURN_IF_ERROR(MakePrivateFolder(path.parent_path()));
  if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) return JournalFileError("make", path);
  ASSIGN_OR_RETURN(const JournalFile parent, JournalFile::Open(path.parent_path(), O_RDONLY));
  return parent.Sync();
}

}  // namespace

absl::StatusOr<std::unique_ptr<DataFolder>> DataFolder::Open(const std::string& path,
                                                             IfAbsent if_absent) {
  // SQLite would read a relative path that starts with "file:" as a URI.
  std::error_code error;
  const std::string full_path = std::filesystem::absolute(path, error);
  if (error) return absl::InvalidArgumentError(absl::StrCat("\"", path, "\" names no data folder"));
  if (if_absent == IfAbsent::kCreate) RETURN_IF_ERROR(MakePrivateFolder(full_path));
  ASSIGN_OR_RETURN(JournalFile lock, JournalFile::Open(full_path, O_RDONLY | O_DIRECTORY));
  if (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return JournalFileError("lock", path);
    return absl::FailedPreconditionError(
        absl::StrCat("the data folder ", path, " is in use by another errsiftd"));
  }
  auto folder = std::make_unique<DataFolder>(full_path, std::move(lock));

  if (SizeOfFile(folder->store_path_) < 0 && SizeOfFile(folder->wal_path_) <= 0) {
    if (if_absent == IfAbsent::kFail) {
      return absl::NotFoundError(absl::StrCat("there is no store at ", folder->store_path_));
    }
    RETURN_IF_ERROR(folder->ReplaceStore(
        [](const std::string& fresh) { return SqliteConnection::Create(fresh).status(); }));
  }
  if (const absl::Status status = folder->Check(); !status.ok()) {
    return absl::Status(status.code(), absl::StrCat(folder->store_path_, ": ", status.message()));
  }
  // A restored backup has whatever mode the copy gave it.
  chmod(folder->store_path_.c_str(), 0600);
  chmod(folder->wal_path_.c_str(), 0600);
  const absl::Status scrubbed = folder->Scrub();
  LOG_IF(WARNING, !scrubbed.ok()) << "a deleted tenant's text is still in " << folder->store_path_
                                  << ": " << scrubbed.message();
  return folder;
}

DataFolder::DataFolder(std::string path, JournalFile folder)
    : store_path_(std::filesystem::path(std::move(path)) / "journal.db"),
      wal_path_(store_path_ + "-wal"),
      mark_path_(store_path_ + "-mark"),
      folder_(std::move(folder)) {}

absl::StatusOr<SqlRows> DataFolder::Query(std::span<const SqlStatement> statements) {
  RETURN_IF_ERROR(Connect());
  return connection_->Query(statements);
}

absl::StatusOr<SqlRows> DataFolder::Query(std::string_view sql) {
  RETURN_IF_ERROR(Connect());
  return connection_->Query(sql);
}

absl::Status DataFolder::Write(absl::FunctionRef<absl::Status()> body) {
  RETURN_IF_ERROR(BeginWriting());
  std::string mark;
  RETURN_IF_ERROR(connection_->Transact([&]() -> absl::Status {
    RETURN_IF_ERROR(body());
    RETURN_IF_ERROR(Query("UPDATE errsift_store SET commits = commits + 1").status());
    ASSIGN_OR_RETURN(const SqlRows rows, Query(kReadCommits));
    mark = MarkText(rows.front());
    return absl::OkStatus();
  }));
  std::ignore = pwrite(mark_->descriptor(), mark.data(), mark.size(), 0);
  return absl::OkStatus();
}

// Zeroing freed pages would not do: SQLite also leaves stale copies of rows in the unused parts of
// live pages when it moves rows between them.
absl::Status DataFolder::Scrub() {
  ASSIGN_OR_RETURN(const SqlRows due, Query("SELECT 1 FROM errsift_store WHERE needs_scrub <> 0"));
  if (due.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(BeginWriting());
  RETURN_IF_ERROR(ReplaceStore([this](const std::string& fresh) -> absl::Status {
    // The old file must be whole without its log, which cannot stay beside the new one.
    RETURN_IF_ERROR(Query("PRAGMA wal_checkpoint(TRUNCATE)").status());
    return connection_->Query(std::vector<SqlStatement>{{"VACUUM INTO $1", {fresh}}}).status();
  }));
  return Write([this] { return Query("UPDATE errsift_store SET needs_scrub = 0").status(); });
}

absl::Status DataFolder::Connect() {
  if (connection_) return absl::OkStatus();
  const bool has_wal = SizeOfFile(wal_path_) >= 0;
  ASSIGN_OR_RETURN(connection_, SqliteConnection::Open(store_path_));
  connection_->CheckpointOnClose(!has_wal);
  return absl::OkStatus();
}

absl::Status DataFolder::Check() {
  // SQLite would take this for a new database. Ours are complete before they get their name.
  if (SizeOfFile(store_path_) <= 0) {
    return absl::DataLossError("the store is damaged: the file is empty or missing");
  }
  ASSIGN_OR_RETURN(const SqlRows version, Query(kReadJournalVersion));
  RETURN_IF_ERROR(CheckJournalVersion(version));
  ASSIGN_OR_RETURN(const SqlRows faults, Query("PRAGMA integrity_check(1)"));
  if (const std::string& verdict = faults.front()[0].bytes; verdict != "ok") {
    return absl::DataLossError(absl::StrCat("the store is damaged: ", verdict));
  }
  ASSIGN_OR_RETURN(const SqlRows rows, Query(kReadCommits));
  const int64_t commits = rows.front()[1].number;
  if (const int64_t marked = MarkedCommits(mark_path_, rows.front()[0].number); commits < marked) {
    return absl::DataLossError(
        absl::StrCat("the store is damaged: it holds only ", commits, " of its ", marked,
                     " commits. To go on without the others, remove ", mark_path_));
  }
  return absl::OkStatus();
}

absl::Status DataFolder::BeginWriting() {
  if (mark_) return absl::OkStatus();
  RETURN_IF_ERROR(Query("PRAGMA synchronous = FULL").status());
  RETURN_IF_ERROR(Query("PRAGMA journal_mode = WAL").status());
  RETURN_IF_ERROR(Query("PRAGMA journal_size_limit = 16777216").status());
  // A read opens the log. A checkpoint that comes first fails as "locked" in SQLite 3.40.
  RETURN_IF_ERROR(Query(kReadCommits).status());
  connection_->CheckpointOnClose(true);
  ASSIGN_OR_RETURN(JournalFile mark, JournalFile::Open(mark_path_, O_WRONLY | O_CREAT));
  mark_.emplace(std::move(mark));
  return absl::OkStatus();
}

absl::Status DataFolder::ReplaceStore(absl::FunctionRef<absl::Status(const std::string&)> fill) {
  const std::string fresh = store_path_ + "-new";
  const absl::Cleanup remove_if_left = [&] { unlink(fresh.c_str()); };
  unlink((fresh + "-journal").c_str());
  ASSIGN_OR_RETURN(const JournalFile file, JournalFile::Open(fresh, O_WRONLY | O_CREAT | O_TRUNC));
  RETURN_IF_ERROR(fill(fresh));
  RETURN_IF_ERROR(file.Sync());
  connection_.reset();
  mark_.reset();
  RETURN_IF_ERROR(folder_.Sync());  // the old log is gone for good before the new file appears
  if (rename(fresh.c_str(), store_path_.c_str()) != 0) return JournalFileError("rename", fresh);
  return folder_.Sync();
}

}  // namespace errsift

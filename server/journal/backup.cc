#include "server/journal/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "server/journal/copy.h"
#include "server/journal/file.h"
#include "server/journal/schema.h"
#include "server/journal/sqlite_connection.h"

namespace errsift {

absl::Status WriteBackup(const std::map<std::string, LogStore*>& tenants,
                         const std::string& scratch_folder, Journal::PieceWriter write) {
  const std::string path =
      absl::StrCat(std::filesystem::path(scratch_folder).is_absolute() ? "" : "./", scratch_folder,
                   "/errsift-backup-", NewJournalId());
  ASSIGN_OR_RETURN(const JournalFile file, JournalFile::Open(path, O_RDONLY | O_CREAT | O_EXCL));
  auto connection = SqliteConnection::Create(path);
  unlink(path.c_str());
  RETURN_IF_ERROR(connection.status());
  {
    LogStore copy(*std::move(connection));
    for (const auto& [tenant, store] : tenants) RETURN_IF_ERROR(CopyTenant(*store, tenant, copy));
  }
  while (true) {
    ASSIGN_OR_RETURN(const std::string piece, file.Read(size_t{1} << 20));
    if (piece.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(write(piece));
  }
}

}  // namespace errsift

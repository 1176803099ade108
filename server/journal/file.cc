#include "server/journal/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace errsift {

absl::StatusOr<JournalFile> JournalFile::Open(const std::string& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (descriptor < 0) return JournalFileError("open", path);
  return JournalFile(descriptor, path);
}

JournalFile::~JournalFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status JournalFile::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : JournalFileError("sync", path_);
}

absl::StatusOr<std::string> JournalFile::Read(size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor_, bytes.data(), size));
  if (got < 0) return JournalFileError("read", path_);
  bytes.resize(got);
  return bytes;
}

absl::Status JournalFileError(std::string_view action, const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  return absl::UnavailableError(absl::StrCat("cannot ", ToAbsl(action), " ", path, ": ", cause));
}

}  // namespace errsift

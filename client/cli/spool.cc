#include "client/cli/spool.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "absl/strings/str_cat.h"

namespace errsift {
namespace {

std::shared_ptr<FILE> OwnedFile(FILE* file) {
  return file == nullptr ? nullptr : std::shared_ptr<FILE>(file, std::fclose);
}

bool CopyAll(FILE* from, FILE* to) {
  std::vector<char> buffer(1 << 20);
  while (const size_t size = std::fread(buffer.data(), 1, buffer.size(), from)) {
    if (std::fwrite(buffer.data(), 1, size, to) != size) return false;
  }
  return std::ferror(from) == 0 && std::fflush(to) == 0;
}

}  // namespace

absl::StatusOr<Spool> Spool::Of(const std::vector<std::string>& paths) {
  Spool spool;
  std::error_code ignored;
  for (const std::string& path : paths) {
    if (path != "-" && !std::filesystem::is_other(path, ignored)) {
      spool.paths_.push_back(path);
      continue;
    }
    const std::shared_ptr<FILE> source = path == "-" ? std::shared_ptr<FILE>(stdin, [](FILE*) {})
                                                     : OwnedFile(std::fopen(path.c_str(), "rbe"));
    const std::string folder = std::filesystem::temp_directory_path(ignored).string();
    const int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    const std::shared_ptr<FILE> copy =
        descriptor < 0 ? nullptr : OwnedFile(fdopen(descriptor, "wb"));
    if (source == nullptr || copy == nullptr || !CopyAll(source.get(), copy.get())) {
      return absl::FailedPreconditionError(absl::StrCat(
          "cannot copy ", path, " to a temporary file in ", folder, ": ", std::strerror(errno)));
    }
    spool.copies_.push_back(copy);
    spool.paths_.push_back(absl::StrCat("/proc/self/fd/", descriptor));
  }
  return spool;
}

}  // namespace errsift

#include "client/input/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/text.h"

namespace errsift {

absl::Status FileError(std::string_view path) { return absl::ErrnoToStatus(errno, ToAbsl(path)); }

absl::Status NamePath(std::string_view path, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(),
          absl::StrCat(path == "-" ? "standard input" : ToAbsl(path), ": ", status.message())};
}

absl::StatusOr<InputFile> InputFile::Open(const std::string& path) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError("cannot be opened");
  return InputFile(descriptor);
}

InputFile::InputFile(InputFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)) {}

InputFile& InputFile::operator=(InputFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

InputFile::~InputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

struct stat InputFile::Stat() const {
  struct stat status{};
  fstat(descriptor_, &status);
  return status;
}

absl::StatusOr<size_t> InputFile::ReadAt(uint64_t offset, std::span<char> buffer) const {
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t got =
        pread(descriptor_, buffer.data() + done, buffer.size() - done, offset + done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return FileError("cannot be read");
    done += std::max<ssize_t>(got, 0);
  }
  return done;
}

absl::StatusOr<std::vector<InputPath>> ListInputs(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (path == "-" || !fs::is_directory(path, error)) return std::vector<InputPath>{{path}};
  std::vector<InputPath> inputs;
  std::string last = path;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    last = entry->path();
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code dangling; entry->is_regular_file(dangling)) {
      inputs.push_back({last, true});
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), last + ": cannot be listed");
  std::ranges::sort(inputs, {}, &InputPath::path);
  return inputs;
}

int64_t ReferenceTimeMs(const struct stat& status) {
  constexpr int64_t kYear2001 = 978'307'200;  // archives and images often reset times to zero
  const bool telling = S_ISREG(status.st_mode) && status.st_mtim.tv_sec > kYear2001;
  return absl::ToUnixMillis(telling ? absl::TimeFromTimespec(status.st_mtim) : absl::Now());
}

}  // namespace errsift

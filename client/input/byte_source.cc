#include "client/input/byte_source.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/time/clock.h"
#include "client/input/files.h"
#include "core/base/status.h"

namespace errsift {

absl::StatusOr<size_t> DescriptorSource::Read(std::span<char> buffer) {
  for (;;) {
    const ssize_t got = read(descriptor_, buffer.data(), buffer.size());
    if (got >= 0) return got;
    if (errno == EAGAIN) {  // the pipe's other user made it non-blocking
      Await(absl::Seconds(1));
    } else if (errno != EINTR) {
      return FileError("cannot be read");
    }
  }
}

bool DescriptorSource::Await(absl::Duration patience) {
  pollfd request{.fd = descriptor_, .events = POLLIN};
  return poll(&request, 1, std::max<int>(absl::ToInt64Milliseconds(patience), 0)) > 0;
}

absl::StatusOr<std::unique_ptr<PeekedSource>> PeekedSource::Create(
    std::unique_ptr<ByteSource> source, size_t size) {
  auto peeked = std::make_unique<PeekedSource>(std::move(source));
  std::string& head = peeked->head_;
  head.resize(size);
  size_t filled = 0;
  const absl::Time deadline = absl::Now() + kShortPause;
  while (filled < size && !peeked->ended_) {
    const bool has_line = std::string_view(head.data(), filled).contains('\n');
    if (has_line && !peeked->source_->Await(deadline - absl::Now())) break;
    ASSIGN_OR_RETURN(const size_t got, peeked->source_->Read(std::span(head).subspan(filled)));
    filled += got;
    peeked->ended_ = got == 0;
  }
  head.resize(filled);
  return peeked;
}

absl::StatusOr<size_t> PeekedSource::Read(std::span<char> buffer) {
  if (taken_ == head_.size() && !ended_) return source_->Read(buffer);
  const size_t size = head_.copy(buffer.data(), buffer.size(), taken_);
  taken_ += size;
  return size;
}

bool PeekedSource::Await(absl::Duration patience) {
  return taken_ < head_.size() || ended_ || source_->Await(patience);
}

}  // namespace errsift

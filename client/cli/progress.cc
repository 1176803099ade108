#include "client/cli/progress.h"

#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_format.h"
#include "client/cli/output.h"

namespace errsift {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

// A log file gets far fewer lines than a terminal, where each replaces the last.
absl::Duration ProgressInterval(bool terminal) { return absl::Milliseconds(terminal ? 250 : 5000); }

}  // namespace

Progress::Progress()
    : terminal_(isatty(STDERR_FILENO) != 0), next_(began_ + ProgressInterval(terminal_)) {}

Progress::~Progress() {
  if (terminal_ && shown_) std::fputs(kClearLine, stderr);
}

void Progress::Update(uint64_t done_bytes, uint64_t total_bytes) {
  const absl::Time now = absl::Now();
  if (now < next_) return;
  next_ = now + ProgressInterval(terminal_);
  shown_ = true;
  const std::string share = total_bytes == 0
                                ? ""
                                : absl::StrFormat(" of %s (%.0f%%)", FormatBytes(total_bytes),
                                                  100.0 * done_bytes / total_bytes);
  absl::FPrintF(
      stderr, "%sread %s%s at %s/s%s", terminal_ ? kClearLine : "", FormatBytes(done_bytes), share,
      FormatBytes(done_bytes / absl::ToDoubleSeconds(now - began_)), terminal_ ? "" : "\n");
}

}  // namespace errsift

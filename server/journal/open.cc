#include "server/journal/open.h"

namespace errsift {

absl::StatusOr<std::unique_ptr<Journal>> OpenJournal(const JournalOptions&) {
  return absl::UnimplementedError("durable journals are not built yet");
}

absl::Status ImportStore(const std::string&, const JournalOptions&) {
  return absl::UnimplementedError("durable journals are not built yet");
}

}  // namespace errsift

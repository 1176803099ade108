#include "server/triage/book.h"

#include <algorithm>
#include <utility>

namespace errsift {
namespace {

void SortMembers(Decision& decision) {
  auto& members = *decision.mutable_members();
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
}

}  // namespace

absl::StatusOr<TriageBook> TriageBook::Decode(std::string_view bytes) {
  store::v1::TriageSnapshot stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return absl::DataLossError("a snapshot of triage is malformed");
  }
  TriageBook book;
  book.serial_ = stored.serial();
  for (Decision& decision : *stored.mutable_decisions()) {
    book.Put(book.decisions_.emplace_back(), std::make_shared<Decision>(std::move(decision)));
  }
  return book;
}

std::string TriageBook::Encode() const {
  store::v1::TriageSnapshot stored;
  stored.set_serial(serial_);
  for (const auto& decision : decisions_) *stored.add_decisions() = *decision;
  return stored.SerializeAsString();
}

void TriageBook::Put(std::shared_ptr<const Decision>& place,
                     std::shared_ptr<const Decision> decision) {
  if (place != nullptr) bytes_ -= place->ByteSizeLong();
  if (decision != nullptr) bytes_ += decision->ByteSizeLong();
  place = std::move(decision);
}

void TriageBook::Amend(const store::v1::Amendment& amendment) {
  const auto found = std::ranges::lower_bound(decisions_, amendment.serial(), {},
                                              [](const auto& one) { return one->serial(); });
  if (found == decisions_.end() || (*found)->serial() != amendment.serial()) return;
  if (amendment.forgotten()) {
    Put(*found, nullptr);
    return DropHoles();
  }
  auto amended = std::make_shared<Decision>(**found);
  amended->mutable_members()->MergeFrom(amendment.joined());
  SortMembers(*amended);
  if (amendment.overtaken() && amended->has_verdict()) {
    amended->mutable_verdict()->set_overtaken(true);
  }
  Put(*found, std::move(amended));
}

void TriageBook::Add(Decision decision, int64_t now_ms) {
  decision.set_serial(++serial_);
  decision.set_time_ms(now_ms);
  SortMembers(decision);
  const auto is_taken = [&members = decision.members()](uint64_t id) {
    return std::binary_search(members.begin(), members.end(), id);
  };
  for (std::shared_ptr<const Decision>& earlier : decisions_) {
    if (earlier->subject_case() != decision.subject_case() ||
        std::none_of(earlier->members().begin(), earlier->members().end(), is_taken)) {
      continue;
    }
    const auto rest = std::make_shared<Decision>(*earlier);
    auto& members = *rest->mutable_members();
    members.erase(std::remove_if(members.begin(), members.end(), is_taken), members.end());
    Put(earlier, members.empty() ? nullptr : rest);
  }
  DropHoles();
  Put(decisions_.emplace_back(), std::make_shared<Decision>(std::move(decision)));
}

}  // namespace errsift

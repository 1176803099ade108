#include "server/tenant/producers.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/base/minutes.h"
#include "errsift/store/v1/tenant.pb.h"

namespace errsift {
namespace {

constexpr uint64_t kLastSequence = std::numeric_limits<uint64_t>::max();

}  // namespace

bool Producers::Producer::Has(uint64_t sequence) const {
  const auto after = runs.upper_bound(sequence);
  return after != runs.begin() && std::prev(after)->second >= sequence;
}

bool Producers::Has(const Key& key, uint64_t sequence) const {
  const auto found = producers_.find(key);
  return found != producers_.end() && found->second.Has(sequence);
}

bool Producers::MakeRoom(const Key& key, uint64_t sequence, int64_t now_ms, size_t pending) {
  if (const auto found = producers_.find(key); found != producers_.end()) {
    Producer& producer = found->second;
    if ((sequence > 0 && producer.Has(sequence - 1)) ||
        (sequence < kLastSequence && producer.Has(sequence + 1))) {
      return true;
    }
    if (producer.runs.size() + pending >= kMaxRunsEach) return false;
    producer.seen_ms = now_ms;
  }
  if (runs_ < kMaxRuns) return runs_ + pending < kMaxRuns;
  std::vector<int64_t> times;
  times.reserve(producers_.size());
  for (const auto& entry : producers_) times.push_back(entry.second.seen_ms);
  const auto tenth = times.begin() + times.size() / 10;
  std::nth_element(times.begin(), tenth, times.end());
  ForgetIdleBefore(std::min(*tenth + 1, now_ms - kHourMs));
  return runs_ + pending < kMaxRuns;
}

void Producers::Add(const Key& key, uint64_t sequence, int64_t now_ms) {
  Producer& producer = producers_[key];
  auto& runs = producer.runs;
  producer.seen_ms = now_ms;
  runs_ -= runs.size();
  uint64_t last = sequence;
  auto after = runs.upper_bound(sequence);
  if (after != runs.end() && after->first - 1 == sequence) {
    last = after->second;
    after = runs.erase(after);
  }
  if (after != runs.begin() && std::prev(after)->second + 1 == sequence) {
    std::prev(after)->second = last;
  } else {
    runs.emplace_hint(after, sequence, last);
  }
  runs_ += runs.size();
}

void Producers::ForgetIdleBefore(int64_t time_ms) {
  std::erase_if(producers_, [&](const auto& entry) {
    const bool idle = entry.second.seen_ms < time_ms;
    if (idle) runs_ -= entry.second.runs.size();
    return idle;
  });
}

void Producers::Save(store::v1::TenantSnapshot& snapshot) const {
  for (const auto& [key, producer] : producers_) {
    auto& stored = *snapshot.add_producers();
    stored.set_part(key.first);
    stored.set_id(key.second);
    stored.set_seen_ms(producer.seen_ms);
    for (const auto& [first, last] : producer.runs) {
      stored.add_ranges(first);
      stored.add_ranges(last);
    }
  }
}

absl::Status Producers::Load(const store::v1::TenantSnapshot& snapshot) {
  *this = {};
  for (const auto& stored : snapshot.producers()) {
    if (stored.ranges_size() % 2 != 0) return absl::DataLossError("stored sequences are malformed");
    Producer& producer = producers_[{stored.part(), stored.id()}];
    producer.seen_ms = stored.seen_ms();
    for (int i = 0; i < stored.ranges_size(); i += 2) {
      runs_ += producer.runs.emplace(stored.ranges(i), stored.ranges(i + 1)).second;
    }
  }
  return absl::OkStatus();
}

}  // namespace errsift

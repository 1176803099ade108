#include "tests/bench/workload.h"

#include <cmath>
#include <map>
#include <utility>

#include "core/base/status.h"

namespace errsift {
namespace {

constexpr size_t kTopKinds = 15;
constexpr double kTopShare = 0.74;
constexpr size_t kLots = 1 << 16;
constexpr size_t kMostKinds = 10'000;

// Shares fall as 1 / rank among the top kinds, and again among the rest.
std::vector<uint16_t> MakeLots(size_t kinds) {
  std::vector<uint16_t> lots;
  const auto share_out = [&](size_t first, size_t last, double share) {
    const auto start = static_cast<double>(lots.size());
    double total = 0;
    for (size_t kind = first; kind < last; ++kind) total += 1.0 / static_cast<double>(kind + 1);
    double sum = 0;
    for (size_t kind = first; kind < last; ++kind) {
      sum += 1.0 / static_cast<double>(kind + 1);
      lots.resize(std::lround(start + sum / total * share * kLots), kind);
    }
  };
  share_out(0, std::min(kinds, kTopKinds), kTopShare);
  share_out(kTopKinds, kinds, 1 - kTopShare);
  return lots;
}

}  // namespace

absl::StatusOr<Workload> Workload::Create(const WorkloadOptions& options) {
  const std::map<std::string, WorkloadContent> contents = {{"long", WorkloadContent::kLong},
                                                           {"short", WorkloadContent::kShort},
                                                           {"stack", WorkloadContent::kStack},
                                                           {"cjk", WorkloadContent::kCjk},
                                                           {"unique", WorkloadContent::kUnique}};
  const auto content = contents.find(options.content);
  if (content == contents.end()) {
    return absl::InvalidArgumentError("the content must be long, short, stack, cjk or unique");
  }
  if (options.kinds == 0 || options.kinds > kMostKinds || options.minutes <= 0) {
    return absl::InvalidArgumentError("there must be 1 to 10000 kinds and at least one minute");
  }
  ASSIGN_OR_RETURN(const WorkloadLayout layout, FindWorkloadLayout(options.layout));
  return Workload(options, content->second, layout);
}

Workload::Workload(WorkloadOptions options, WorkloadContent content, WorkloadLayout layout)
    : options_(std::move(options)),
      content_(content),
      layout_(layout),
      kinds_(MakeWorkloadKinds(content, options_.kinds)),
      lots_(MakeLots(options_.kinds)) {
  for (const WorkloadKind& kind : kinds_) plans_.emplace_back(kind.pattern);
}

WorkloadEvent Workload::Event(uint64_t index, std::string& buffer) const {
  SeededRandom random(options_.seed, index);
  const size_t kind = index < kinds_.size() ? index : lots_[random.Below(lots_.size())];
  std::string_view message;
  if (content_ == WorkloadContent::kUnique) {
    const std::vector<std::string>& words = WorkloadVocabulary();
    buffer.clear();
    for (size_t left = 10 + random.Below(8); left > 0; --left) {
      buffer.append(words[random.Below(words.size())]).append(left > 1 ? " " : "");
    }
    message = buffer;
  } else {
    if (buffer.size() < plans_[kind].room()) buffer.resize(plans_[kind].room());
    message = {buffer.data(), plans_[kind].Write(random, buffer.data())};
  }
  const double progress = static_cast<double>(index) / static_cast<double>(options_.records);
  const auto elapsed_ms =
      static_cast<int64_t>(progress * static_cast<double>(options_.minutes * 60'000));
  return {kind, options_.start_ms + elapsed_ms, kinds_[kind].level, kinds_[kind].service, message};
}

size_t Workload::Append(uint64_t index, std::string& out) const {
  thread_local std::string buffer;
  if (index == 0 && options_.layout == "csv") out.append("timestamp,level,service,message\n");
  const WorkloadEvent event = Event(index, buffer);
  layout_(event, out);
  return event.kind;
}

}  // namespace errsift

#include "core/table/samples.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "errsift/store/v1/table.pb.h"

namespace errsift {
namespace {

uint64_t NthHighestDraw(const Samples& samples, size_t n) {
  std::vector<uint64_t> draws;
  draws.reserve(samples.size());
  for (const auto& sample : samples) draws.push_back(sample->draw());
  std::nth_element(draws.begin(), draws.begin() + (n - 1), draws.end(), std::greater<>());
  return draws[n - 1];
}

}  // namespace

SampleRank RankOf(const store::v1::Sample& sample) { return {sample.time_ms(), sample.order()}; }

void KeepSamples(Samples& samples, size_t drawn) {
  std::stable_sort(samples.begin(), samples.end(),
                   [](const auto& a, const auto& b) { return RankOf(*a) < RankOf(*b); });
  if (samples.size() <= std::max<size_t>(drawn, 2)) return;
  const uint64_t least =
      drawn == 0 ? std::numeric_limits<uint64_t>::max() : NthHighestDraw(samples, drawn);
  size_t room = drawn;  // bounds equal draws too
  const auto last = samples.end() - 1;
  const auto kept = std::remove_if(samples.begin() + 1, last, [&](const auto& sample) {
    if (sample->draw() < least || room == 0) return true;
    --room;
    return false;
  });
  samples.erase(kept, last);
}

uint64_t DrawToBeat(const Samples& samples) {
  return samples.size() < kDrawnSamples ? 0 : NthHighestDraw(samples, kDrawnSamples);
}

size_t SampleBytes(const Samples& samples) {
  // The message object, its pointer, and the headers of a text and a service.
  constexpr size_t kOverhead = 240;
  size_t bytes = 0;
  for (const auto& sample : samples) {
    bytes += kOverhead + sample->text().size() + sample->service().size() +
             sample->release().size() + sample->trace_id().size();
  }
  return bytes;
}

}  // namespace errsift

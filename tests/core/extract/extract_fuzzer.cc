// Takes NUL-separated messages through extraction, clustering and slot reading.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "core/base/record.h"
#include "core/base/text.h"
#include "core/cluster/cluster.h"
#include "core/cluster/slots.h"
#include "core/extract/explain.h"
#include "core/extract/extractor.h"

namespace errsift {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

void FuzzGrouping(std::string_view input) {
  static const auto rules = Rules::Create(Profile::kDefault, {}, nullptr).value();
  static Extractor extractor(rules);  // what it has cached must never show
  std::set<std::string> texts;
  while (!input.empty()) {
    const std::string_view message = input.substr(0, input.find('\0'));
    input.remove_prefix(std::min(input.size(), message.size() + 1));
    std::vector<char> padded(message.size() + kPadding, '1');
    std::ranges::copy(message, padded.begin());
    const Extraction extraction = extractor.Extract({padded.data(), message.size()});
    Require(extraction.id == StableHash(extraction.text) && extraction.code.size() <= 16);
    Require(extraction.text.size() <= 4096 && extraction.text == RepairUtf8(extraction.text));
    Require(extraction.text == ExplainExtraction(rules, message).back().text);
    SlotValues(extraction.text, message);
    texts.emplace(extraction.text);
  }
  std::vector<ClusterInput> inputs;
  inputs.reserve(texts.size());
  for (const std::string& text : texts) inputs.push_back({text, 1});
  const Grouping grouping = ClusterTemplates(inputs, *rules);
  std::ranges::reverse(inputs);
  const Grouping reversed = ClusterTemplates(inputs, *rules);
  const CategoryMatcher matcher(grouping.texts);
  for (size_t at = 0; at < inputs.size(); ++at) {
    const std::string& text = reversed.texts[reversed.category_of[at]];
    Require(text == grouping.texts[grouping.category_of[inputs.size() - 1 - at]] &&
            text == RepairUtf8(text));
    matcher.Find(inputs[at].text);
  }
}

}  // namespace
}  // namespace errsift

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  errsift::FuzzGrouping({reinterpret_cast<const char*>(data), size});
  return 0;
}

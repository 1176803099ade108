#include "core/extract/extractor.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/base/text.h"
#include "core/extract/code.h"
#include "core/extract/steps.h"

namespace errsift {

// Remembers the template of each shape by the shape's hash. When full, it forgets them all.
class Extractor::State {
 public:
  explicit State(std::shared_ptr<const Rules> rules) : rules_(std::move(rules)), steps_(*rules_) {}

  Extraction Extract(std::string_view message) {
    const MessageShape shape = steps_.Shape(message);
    uint64_t key = shape.hash;
    if (!steps_.tags().empty()) key ^= StableHash(steps_.tags());
    const auto found = known_.find(key);
    const Known& known = found != known_.end() ? found->second : Learn(key, shape.text);
    return {known.id,
            {texts_.data() + known.offset, known.size},
            steps_.Code(known.code == kNoCode ? std::nullopt : std::optional<size_t>(known.code))};
  }

 private:
  struct Known {
    uint64_t id;
    uint32_t offset;  // in texts_
    uint32_t size;
    uint32_t code;  // which value of the shape
  };
  struct KeyIsHash {
    size_t operator()(uint64_t key) const { return key; }
  };

  static constexpr uint32_t kNoCode = UINT32_MAX;
  // Together about 13 MiB.
  static constexpr size_t kMostShapes = 100'000;
  static constexpr size_t kMostTextBytes = 6 << 20;

  [[gnu::noinline]] const Known& Learn(uint64_t key, std::string_view shape) {
    if (known_.size() >= kMostShapes || texts_.size() >= kMostTextBytes) {
      known_.clear();
      texts_.clear();
    }
    const std::string_view text = steps_.Template(shape);
    const std::optional<size_t> code =
        rules_->profile() == Profile::kDefault ? FindCodeOrdinal(shape) : std::nullopt;
    const Known known{StableHash(text), static_cast<uint32_t>(texts_.size()),
                      static_cast<uint32_t>(text.size()),
                      static_cast<uint32_t>(code.value_or(kNoCode))};
    texts_ += text;
    return known_.emplace(key, known).first->second;
  }

  std::shared_ptr<const Rules> rules_;
  ExtractionSteps steps_;
  absl::flat_hash_map<uint64_t, Known, KeyIsHash> known_;
  std::string texts_;
};

Extractor::Extractor(std::shared_ptr<const Rules> rules)
    : state_(std::make_unique<State>(std::move(rules))) {}
Extractor::Extractor(Extractor&&) noexcept = default;
Extractor& Extractor::operator=(Extractor&&) noexcept = default;
Extractor::~Extractor() = default;

Extraction Extractor::Extract(std::string_view padded_message) {
  return state_->Extract(padded_message);
}

}  // namespace errsift

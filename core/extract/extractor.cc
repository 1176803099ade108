#include "core/extract/extractor.h"

#include <string>
#include <utility>

#include "core/base/text.h"

namespace errsift {

class Extractor::State {
 public:
  std::shared_ptr<const Rules> rules;
  std::string text;
};

Extractor::Extractor(std::shared_ptr<const Rules> rules)
    : state_(std::make_unique<State>(State{std::move(rules), {}})) {}
Extractor::Extractor(Extractor&&) noexcept = default;
Extractor& Extractor::operator=(Extractor&&) noexcept = default;
Extractor::~Extractor() = default;

Extraction Extractor::Extract(std::string_view padded_message) {
  std::string masked;
  for (std::string_view rest = padded_message; !rest.empty();) {
    const std::string_view chunk = rest.substr(0, rest.find_first_of(" \n\t,;:=|\"()[]{}"));
    masked += chunk.find_first_of("0123456789") == std::string_view::npos ? chunk : "<*>";
    rest.remove_prefix(chunk.size());
    if (rest.empty()) break;
    masked += rest.front();
    rest.remove_prefix(1);
  }
  state_->text = RepairUtf8(CutUtf8(state_->rules->Redact(masked), 4096));
  return {StableHash(state_->text), state_->text, {}};
}

}  // namespace errsift

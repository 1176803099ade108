// The steps from a message to its template, in order. The extractor runs them around its cache, and
// `explain` watches them.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/extract/mask.h"
#include "core/extract/payload.h"
#include "core/extract/rules.h"
#include "core/extract/shape.h"

namespace errsift {

// For one thread. The rules must outlive it.
class ExtractionSteps {
 public:
  // Told of each step that changed the text. That text is not yet redacted.
  using Watcher =
      std::function<void(std::string_view step, std::string_view rule, std::string_view text)>;

  explicit ExtractionSteps(const Rules& rules, Watcher watcher = nullptr);
  ExtractionSteps(const ExtractionSteps&) = delete;
  ExtractionSteps& operator=(const ExtractionSteps&) = delete;

  // The cheap steps, for every record. kPadding readable bytes must follow the message. The shape
  // stays valid until the next call.
  MessageShape Shape(std::string_view message) {
    if (has_secret_patterns_) message = WithoutSecrets(message);
    if (has_splits_) tags_ = rules_.SplitTags(message);
    if (rewriter_ != nullptr) message = Rewrite(message);
    source_ = message;
    payload_code_ = {};
    if (!paper_) {
      const MessageShape shape = scanner_.ScanPlain(message);
      if (shape.text.data() != nullptr) return WithFreedOutcomes(shape);
    }
    return ReduceAndShape(message);
  }

  // What the operator's split rules took from the message last shaped.
  std::string_view tags() const { return tags_; }

  // The code of the message last shaped, given FindCodeOrdinal of its shape.
  std::string_view Code(std::optional<size_t> ordinal) const {
    return ordinal ? CodeAt(*ordinal) : payload_code_;
  }

  // The costly steps, for the last shape if it is new. The text stays valid until the next call.
  std::string_view Template(std::string_view shape);

 private:
  MessageShape WithFreedOutcomes(MessageShape shape) {
    return scanner_.wordy_ends().empty() ? shape : FreeOutcomesAndShape(shape);
  }
  MessageShape FreeOutcomesAndShape(MessageShape shape);
  std::string_view WithoutSecrets(std::string_view message);
  std::string_view Rewrite(std::string_view message);
  MessageShape ReduceAndShape(std::string_view message);
  std::string_view CodeAt(size_t ordinal) const;
  std::string RedactShape(std::string_view shape) const;
  void MaskLines(std::string_view text);
  void Watch(std::string_view step, std::string_view rule, std::string_view text) const;

  const Rules& rules_;
  const Watcher watcher_;
  // What every record would ask the rules.
  const Rewriter* const rewriter_ = rules_.rewriter();
  const bool has_secret_patterns_ = rules_.has_secret_patterns();
  const bool has_splits_ = rules_.has_splits();
  const bool paper_ = rules_.profile() == Profile::kPaper;

  ShapeScanner scanner_;
  PayloadReducer reducer_;
  std::string redacted_;
  std::string rewritten_;
  std::string reduced_;
  std::string decoded_;
  std::string freed_;
  std::string tags_;
  std::string_view source_;  // what the scanner read
  std::string_view payload_code_;

  std::set<std::string_view> fired_;
  LineMasker masker_;
  std::string template_;
};

}  // namespace errsift

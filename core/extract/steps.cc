#include "core/extract/steps.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "core/base/record.h"
#include "core/base/text.h"
#include "core/extract/characters.h"
#include "core/extract/code.h"
#include "core/extract/escapes.h"
#include "core/extract/glued_outcomes.h"
#include "core/extract/trace.h"
#include "core/rewrite/paper.h"
#include "core/rewrite/rewriter.h"

namespace errsift {
namespace {

std::string_view Padded(std::string& text) {
  text.append(kPadding, '\0');
  return {text.data(), text.size() - kPadding};
}

// Keeps both ends of a long text, and a hash of the middle so that a difference there still counts.
void Shorten(std::string& text) {
  constexpr size_t kLongestTemplate = 4096;
  constexpr size_t kHeadBytes = 2560;
  constexpr size_t kTailBytes = 1280;
  if (text.size() <= kLongestTemplate) return;
  const size_t begin = CutUtf8(text, kHeadBytes).size();
  const size_t size = CutUtf8(text, text.size() - kTailBytes).size() - begin;
  std::string tag = " ";
  tag.append(kTagOpen).append("cut ");
  tag.append(std::to_string(StableHash(std::string_view(text).substr(begin, size))));
  text.replace(begin, size, tag.append(kTagClose).append(" "));
}

// The runs of letters, without the marks that redaction leaves.
std::vector<std::string_view> SortedWords(std::string_view text) {
  const auto is_letter = [](char byte) { return IsLetter(byte) || (byte & 0x80) != 0; };
  std::vector<std::string_view> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), is_letter);
    end = std::find_if_not(begin, text.end(), is_letter);
    const std::string_view word(begin, end);
    if (!word.empty() && word != "redacted") words.push_back(word);
  }
  std::ranges::sort(words);
  return words;
}

}  // namespace

ExtractionSteps::ExtractionSteps(const Rules& rules, Watcher watcher)
    : rules_(rules), watcher_(std::move(watcher)), masker_(watcher_ ? &fired_ : nullptr) {}

void ExtractionSteps::Watch(std::string_view step, std::string_view rule,
                            std::string_view text) const {
  if (watcher_) watcher_(step, rule, text);
}

// The operator's patterns may need digits or keys that the shape has lost.
std::string_view ExtractionSteps::WithoutSecrets(std::string_view message) {
  bool secret = rules_.MatchesSecretPattern(message);
  if (!secret && HasEscapes(message)) {
    DecodeEscapes(message, decoded_);
    secret = rules_.MatchesSecretPattern(decoded_);
  }
  if (!secret) return message;
  redacted_ = rules_.Redact(message);
  return Padded(redacted_);
}

std::string_view ExtractionSteps::Rewrite(std::string_view message) {
  if (watcher_) {
    for (const RewriteStep& step : rewriter_->Explain(message)) {
      Watch("replace", step.rule, step.text);
    }
  }
  return rewriter_->Apply(message, rewritten_);
}

MessageShape ExtractionSteps::ReduceAndShape(std::string_view message) {
  if (paper_) {
    const std::string_view shape = PaperShape(message, reduced_);
    return {shape, StableHash(shape)};
  }
  if (reducer_.Reduce(message, reduced_)) {
    message = Padded(reduced_);
    payload_code_ = reducer_.code();
    Watch("payload", "JSON fields that say what happened", message);
  }
  if (HasEscapes(message)) {
    DecodeEscapes(message, decoded_);
    if (decoded_ != message) Watch("decode", "escapes and colours", decoded_);
    message = Padded(decoded_);
  }
  source_ = message;
  return WithFreedOutcomes(scanner_.Scan(message));
}

MessageShape ExtractionSteps::FreeOutcomesAndShape(MessageShape shape) {
  if (!FreeGluedOutcomes(source_, scanner_.wordy_ends(), freed_)) return shape;
  source_ = Padded(freed_);
  Watch("free", "an outcome joined to a value", source_);
  return scanner_.Scan(source_);
}

std::string_view ExtractionSteps::CodeAt(size_t ordinal) const {
  const std::string_view value = scanner_.Value(source_, ordinal);
  return IsCode(value) ? value : payload_code_;
}

// The shape may have lost the key that marks a secret, as "s3_password=word" becomes "0=word". So
// where redacting the message removes a word that redacting its shape leaves, the former decides.
std::string ExtractionSteps::RedactShape(std::string_view shape) const {
  std::string by_shape = rules_.Redact(shape);
  std::string message = rules_.Redact(source_);
  if (message == source_) return by_shape;
  std::string buffer;
  std::string by_message = rules_.Redact(rules_.profile() == Profile::kPaper
                                             ? PaperShape(message, buffer)
                                             : ShapeScanner().Scan(Padded(message)).text);
  if (std::ranges::includes(SortedWords(by_message), SortedWords(by_shape))) return by_shape;
  return by_message;
}

std::string_view ExtractionSteps::Template(std::string_view shape) {
  Watch("shape", "values shrink to a stand-in", shape);
  const std::string redacted = RepairUtf8(RedactShape(shape));
  if (rules_.profile() == Profile::kPaper) {
    if (watcher_) {
      for (const RewriteStep& step : ExplainPaperTemplate(redacted))
        Watch("replace", step.rule, step.text);
    }
    template_ = RepairUtf8(PaperTemplate(redacted));
  } else {
    MaskLines(absl::StrReplaceAll(redacted, {{"\u00A0", " "}, {"\u202F", " "}, {"\u3000", " "}}));
  }
  Shorten(template_);
  template_ += tags_;
  return template_;
}

void ExtractionSteps::MaskLines(std::string_view text) {
  template_.clear();
  if (!text.contains('\n')) {
    masker_.Mask(text, template_);
  } else {
    std::string previous;
    std::string masked;
    for (const TraceLine& line : ReduceTrace(text, rules_.frame_rules())) {
      if (line.is_frame) {
        template_.append(kFrameStart.substr(template_.empty() ? kLineBreak.size() : 0))
            .append(line.text);
        masked.clear();
        if (watcher_) fired_.insert("top application frames");
        continue;
      }
      previous = std::exchange(masked, {});
      masker_.Mask(line.text, masked);
      if (masked != previous) template_.append(template_.empty() ? "" : kLineBreak).append(masked);
    }
  }
  if (fired_.empty()) return;
  std::string rules;
  for (const std::string_view rule : fired_) rules.append(rules.empty() ? "" : ", ").append(rule);
  Watch("mask", rules, template_);
}

}  // namespace errsift

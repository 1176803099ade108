#include "core/redact/redactor.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/redact/card_numbers.h"
#include "core/redact/decoded_text.h"
#include "core/redact/secret_rules.h"
#include "core/rewrite/lazy_regex.h"
#include "core/rewrite/rewriter.h"

namespace errsift {
namespace {

// A URL inside a URL's query is escaped twice.
constexpr int kMaxDecodings = 2;

// Hiding one secret can lay bare the edge of the next, so passes repeat until one finds nothing.
// Real text needs two. Text that needs more than this is hidden whole.
constexpr int kMaxRedactionPasses = 8;

// An operator's pattern hides its first group, or the whole match if that group took no part.
void FindPatternMatches(const RE2& regex, std::string_view text, std::vector<SecretSpan>& spans) {
  re2::StringPiece groups[2];
  for (size_t at = 0;
       at < text.size() && regex.Match(text, at, text.size(), RE2::UNANCHORED, groups, 2);) {
    const re2::StringPiece secret = groups[groups[1].data() != nullptr ? 1 : 0];
    const size_t begin = secret.data() - text.data();
    if (!secret.empty()) spans.push_back({begin, begin + secret.size()});
    at = std::max<size_t>(at + 1, groups[0].end() - text.data());
  }
}

// The span grown to take in whole any marker that it cuts.
SecretSpan WithWholeMarkers(std::string_view text, SecretSpan span) {
  for (size_t back = 1; back < kRedacted.size(); ++back) {
    const auto cuts = [&](size_t at) {
      return at >= back && text.substr(at - back).starts_with(kRedacted);
    };
    if (cuts(span.begin)) span.begin -= back;
    if (cuts(span.end)) span.end += kRedacted.size() - back;
  }
  return span;
}

std::string HideSpans(std::string_view text, std::vector<SecretSpan> spans) {
  for (SecretSpan& span : spans) span = WithWholeMarkers(text, span);
  std::sort(spans.begin(), spans.end());
  std::string out;
  out.reserve(text.size());
  size_t done = 0;
  for (const SecretSpan& span : spans) {
    if (out.empty() || span.begin > done) {
      out.append(text.substr(done, span.begin - done)).append(kRedacted);
    }
    done = std::max(done, span.end);
  }
  return out.append(text.substr(done));
}

}  // namespace

struct Redactor::Settings {
  bool enabled = true;
  SecretKinds kinds = SecretKinds().set();
  std::vector<std::string> patterns;
  std::vector<LazyRegex> regexes;
};

Redactor::Redactor(std::unique_ptr<const Settings> settings) : settings_(std::move(settings)) {}
Redactor::~Redactor() = default;

absl::StatusOr<std::shared_ptr<const Redactor>> Redactor::Create(const ConfigNode& section) {
  RETURN_IF_ERROR(section.CheckKeys({"enabled", "keep", "patterns"}));
  auto settings = std::make_unique<Settings>();
  RETURN_IF_ERROR(section["enabled"].Read(settings->enabled));
  ASSIGN_OR_RETURN(const std::vector<ConfigNode> kept, section["keep"].Items());
  for (const ConfigNode& item : kept) {
    ASSIGN_OR_RETURN(const SecretKind kind, ReadSecretKind(item));
    settings->kinds.reset(kind);
  }
  ASSIGN_OR_RETURN(const std::vector<ConfigNode> patterns, section["patterns"].Items());
  for (const ConfigNode& item : patterns) {
    ASSIGN_OR_RETURN(std::string pattern, ReadRegex(item));
    if (!settings->enabled) continue;
    settings->patterns.push_back(pattern);
    settings->regexes.emplace_back(std::move(pattern), RegexUnit::kUtf8);
  }
  return std::shared_ptr<const Redactor>(new Redactor(std::move(settings)));
}

const std::vector<std::string>& Redactor::patterns() const { return settings_->patterns; }

std::vector<SecretSpan> Redactor::FindSecrets(std::string_view text, int decodings) const {
  const DecodedText plain = DecodedText::WithoutColours(text);
  std::vector<SecretSpan> spans;
  FindSecretsByRule(plain.text(), settings_->kinds, spans);
  if (settings_->kinds[kCardSecret]) FindCardNumbers(plain.text(), spans);
  for (const LazyRegex& pattern : settings_->regexes) {
    FindPatternMatches(*pattern, plain.text(), spans);
  }
  // Both readings count: an escape may hide a separator, or be part of a password.
  if (decodings > 0) {
    if (const DecodedText decoded = DecodedText::Unescaped(plain.text()); decoded.changed()) {
      for (const SecretSpan& span : FindSecrets(decoded.text(), decodings - 1)) {
        spans.push_back(decoded.ToSource(span));
      }
    }
  }
  for (SecretSpan& span : spans) span = plain.ToSource(span);
  return spans;
}

std::string Redactor::Redact(std::string_view text) const {
  std::string current(text);
  if (!settings_->enabled) return current;
  for (int pass = 0; pass < kMaxRedactionPasses; ++pass) {
    std::vector<SecretSpan> spans = FindSecrets(current, kMaxDecodings);
    if (spans.empty()) return current;
    std::string next = HideSpans(current, std::move(spans));
    if (next == current) return current;
    current = std::move(next);
  }
  return std::string(kRedacted);
}

}  // namespace errsift

#include "core/extract/rules.h"

#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/extract/characters.h"
#include "core/extract/lexicon.h"
#include "core/extract/pieces.h"
#include "core/extract/trace.h"
#include "core/rewrite/lazy_regex.h"
#include "core/rewrite/rewriter.h"

namespace errsift {

std::string_view FrameworkFramesFile();

namespace {

// Raise it with any change to the code or the paper's rules that gives some message another
// template.
constexpr int kExtractionVersion = 2;

constexpr size_t kLongestTag = 64;
constexpr int64_t kMostTopFrames = 16;

struct MergeRule {
  LazyRegex match;
  std::string name;
};

// The sections' lists, one after the other.
struct GroupingConfig {
  std::vector<RewriteRule> replacements;
  std::vector<RewriteRule> splits;
  std::vector<MergeRule> merges;
  std::vector<std::string> stop_words;
  std::vector<std::string> keep_words;
  std::vector<std::string> framework_frames;
  std::vector<std::string> application_frames;
  int64_t top_frames = static_cast<int64_t>(FrameRules().top_frames);
};

absl::Status AppendWords(const ConfigNode& node, std::vector<std::string>& words) {
  std::vector<std::string> more;
  RETURN_IF_ERROR(node.Read(more));
  for (std::string& word : more) {
    if (word.empty()) return node.Error("an entry is empty");
    words.push_back(std::move(word));
  }
  return absl::OkStatus();
}

absl::StatusOr<MergeRule> ReadMergeRule(const ConfigNode& item) {
  RETURN_IF_ERROR(item.CheckKeys({"match", "name"}));
  std::string name;
  RETURN_IF_ERROR(item["name"].Read(name));
  if (name.empty() || !item["match"].present()) return item.Error("needs both match and name");
  ASSIGN_OR_RETURN(std::string match, ReadRegex(item["match"]));
  return MergeRule{LazyRegex(std::move(match), RegexUnit::kUtf8), RepairUtf8(name)};
}

absl::Status ReadGroupingSection(const ConfigNode& section, GroupingConfig& config) {
  RETURN_IF_ERROR(section.CheckKeys({"rules", "split", "merge", "stop_words", "keep_words",
                                     "framework_frames", "application_frames", "top_frames"}));
  ASSIGN_OR_RETURN(const auto replacements, section["rules"].Items());
  for (const ConfigNode& item : replacements) {
    ASSIGN_OR_RETURN(config.replacements.emplace_back(), ReadRewriteRule(item));
  }
  ASSIGN_OR_RETURN(const auto splits, section["split"].Items());
  for (const ConfigNode& item : splits) {
    ASSIGN_OR_RETURN(const std::string match, ReadRegex(item));
    config.splits.push_back({match, match, "\\0"});
  }
  ASSIGN_OR_RETURN(const auto merges, section["merge"].Items());
  for (const ConfigNode& item : merges) {
    ASSIGN_OR_RETURN(MergeRule merge, ReadMergeRule(item));
    config.merges.push_back(std::move(merge));
  }
  RETURN_IF_ERROR(AppendWords(section["stop_words"], config.stop_words));
  RETURN_IF_ERROR(AppendWords(section["keep_words"], config.keep_words));
  RETURN_IF_ERROR(AppendWords(section["framework_frames"], config.framework_frames));
  RETURN_IF_ERROR(AppendWords(section["application_frames"], config.application_frames));
  return section["top_frames"].Read(config.top_frames, 0, kMostTopFrames);
}

std::set<std::string> LowerCaseSet(const std::vector<std::string>& words) {
  std::set<std::string> set;
  for (const std::string& word : words) set.insert(LowerCase(word));
  return set;
}

}  // namespace

struct Rules::Settings {
  std::function<std::string(std::string_view)> redact;
  Rewriter secret_finder;  // tells cheaply whether a secret pattern matches
  Rewriter rewriter;
  Rewriter split_finder;  // tells cheaply which of `splits` match
  std::vector<LazyRegex> splits;
  std::vector<MergeRule> merges;
  std::set<std::string> stop_words;
  std::set<std::string> keep_words;
  FrameRules frames;
};

absl::StatusOr<std::shared_ptr<const Rules>> Rules::Create(
    Profile profile, std::span<const ConfigNode> sections,
    std::function<std::string(std::string_view)> redact,
    std::span<const std::string> secret_patterns) {
  GroupingConfig config;
  std::vector<RewriteRule> secrets;
  for (const std::string& pattern : secret_patterns) secrets.push_back({pattern, pattern, "\\0"});
  for (const ConfigNode& section : sections) RETURN_IF_ERROR(ReadGroupingSection(section, config));
  std::vector<LazyRegex> splits;
  splits.reserve(config.splits.size());
  for (const RewriteRule& split : config.splits) splits.emplace_back(split.match, RegexUnit::kUtf8);
  std::unique_ptr<const Settings> settings(new Settings{
      std::move(redact), Rewriter(std::move(secrets)), Rewriter(std::move(config.replacements)),
      Rewriter(std::move(config.splits)), std::move(splits), std::move(config.merges),
      LowerCaseSet(config.stop_words), LowerCaseSet(config.keep_words),
      FrameRules{FrameList(std::move(config.framework_frames)),
                 FrameList(std::move(config.application_frames)),
                 static_cast<size_t>(config.top_frames)}});
  return std::shared_ptr<const Rules>(new Rules(profile, std::move(settings)));
}

Rules::Rules(Profile profile, std::unique_ptr<const Settings> settings)
    : profile_(profile), settings_(std::move(settings)) {
  const FrameRules& frames = settings_->frames;
  fingerprint_ = StableHash(absl::StrJoin(
      {absl::StrCat(kExtractionVersion), absl::StrCat(static_cast<int>(profile)),
       absl::StrCat(LexiconFingerprint()), absl::StrCat(StableHash(FrameworkFramesFile())),
       absl::StrCat(settings_->secret_finder.fingerprint()),
       absl::StrCat(settings_->rewriter.fingerprint()),
       absl::StrCat(settings_->split_finder.fingerprint()), absl::StrCat(frames.top_frames),
       absl::StrJoin(frames.frameworks.entries(), " "),
       absl::StrJoin(frames.application.entries(), " ")},
      "\n"));
}

Rules::~Rules() = default;

std::string Rules::Redact(std::string_view text) const {
  return settings_->redact ? settings_->redact(text) : std::string(text);
}

std::string Rules::RedactName(std::string_view name) const {
  const size_t at = name.find_first_of("@:= ");
  if (at == std::string_view::npos || name[at] != '@') return Redact(name);
  return Redact(name.substr(0, at)) + "@" + Redact(name.substr(at + 1));
}

bool Rules::has_secret_patterns() const { return !settings_->secret_finder.rules().empty(); }

bool Rules::MatchesSecretPattern(std::string_view text) const {
  std::string buffer;
  return has_secret_patterns() &&
         settings_->secret_finder.Apply(text, buffer).data() != text.data();
}

const Rewriter* Rules::rewriter() const {
  return settings_->rewriter.rules().empty() ? nullptr : &settings_->rewriter;
}

const FrameRules& Rules::frame_rules() const { return settings_->frames; }

bool Rules::has_splits() const { return !settings_->splits.empty(); }

std::string Rules::SplitTags(std::string_view message) const {
  std::string buffer;
  std::vector<size_t> fired;
  settings_->split_finder.Apply(message, buffer, &fired);
  if (fired.empty()) return {};
  // A capture has lost the context that would show it to be a secret.
  const std::string redacted = Redact(message);
  std::string tags;
  for (const size_t index : fired) {
    const RE2& regex = *settings_->splits[index];
    re2::StringPiece groups[2];
    const int count = regex.NumberOfCapturingGroups() > 0 ? 2 : 1;
    if (!regex.Match(redacted, 0, redacted.size(), RE2::UNANCHORED, groups, count)) continue;
    std::string tag =
        RepairUtf8(CutUtf8({groups[count - 1].data(), groups[count - 1].size()}, kLongestTag));
    std::ranges::replace_if(tag, IsBlank, ' ');
    tags.append(" ").append(kTagOpen).append(tag).append(kTagClose);
  }
  return tags;
}

std::optional<std::string_view> Rules::ForcedCategory(std::string_view template_text) const {
  for (const MergeRule& merge : settings_->merges) {
    if (template_text.substr(0, template_text.size() - TagsOf(template_text).size()) ==
            merge.name ||
        RE2::PartialMatch({template_text.data(), template_text.size()}, *merge.match)) {
      return merge.name;
    }
  }
  return std::nullopt;
}

bool Rules::IsStopWord(std::string_view word) const {
  return !settings_->stop_words.empty() && settings_->stop_words.contains(LowerCase(word));
}

bool Rules::IsKeptWord(std::string_view word) const {
  return !settings_->keep_words.empty() && settings_->keep_words.contains(LowerCase(word));
}

}  // namespace errsift

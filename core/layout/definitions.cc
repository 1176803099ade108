#include "core/layout/definitions.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {

std::string_view BuiltInLayoutsYaml();

namespace {

constexpr size_t kLongestLevelWord = 32;  // what scan::StartsWith may compare

absl::Status ReadOwnLevels(const ConfigNode& node, std::vector<OwnLevel>& levels) {
  RETURN_IF_ERROR(
      node.CheckKeys({"trace", "debug", "info", "warning", "error", "fatal", "continues"}));
  ASSIGN_OR_RETURN(const auto entries, node.Entries());
  for (const auto& [name, list] : entries) {
    std::vector<std::string> words;
    RETURN_IF_ERROR(list.Read(words));
    // A continuing line whose record is missing is no error of its own.
    const bool continues = name == "continues";
    for (std::string& word : words) {
      if (word.empty() || word.size() > kLongestLevelWord || word.contains('\n')) {
        return list.Error("a level word has 1 to 32 bytes, on one line");
      }
      uint64_t start = 0;
      std::memcpy(&start, word.data(), std::min(word.size(), sizeof start));
      levels.push_back(
          {std::move(word), continues ? Level::kInfo : ParseLevel(name), continues, start});
    }
  }
  std::ranges::stable_sort(levels, std::greater(), [](auto& own) { return own.word.size(); });
  return absl::OkStatus();
}

absl::Status ReadTextLayout(const ConfigNode& node, LayoutDefinitions::TextLayout& layout) {
  LayoutTraits& traits = layout.traits;
  RETURN_IF_ERROR(node["carrier"].Read(traits.carrier));
  RETURN_IF_ERROR(node["escapes"].Read(traits.escapes));
  RETURN_IF_ERROR(node["ends_at"].Read(traits.ends_at));
  RETURN_IF_ERROR(ReadOwnLevels(node["levels"], layout.levels));
  ASSIGN_OR_RETURN(const std::vector<ConfigNode> patterns, node["patterns"].Items());
  if (patterns.empty()) return node.Error("needs a list of patterns");
  for (const ConfigNode& item : patterns) {
    std::string text;
    RETURN_IF_ERROR(item.Read(text));
    absl::StatusOr<Pattern> pattern = Pattern::Parse(text, traits, layout.levels);
    if (!pattern.ok()) return item.Error(ToStd(pattern.status().message()));
    layout.patterns.push_back(*std::move(pattern));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const LayoutDefinitions>> LayoutDefinitions::Create(
    const ConfigNode& section, std::span<const std::string_view> reserved) {
  auto definitions = std::make_shared<LayoutDefinitions>();
  RETURN_IF_ERROR(definitions->AddSection(section, false, reserved));
  ASSIGN_OR_RETURN(const ConfigNode built_in,
                   ConfigNode::Parse(BuiltInLayoutsYaml(), "layouts.yaml"));
  RETURN_IF_ERROR(definitions->AddSection(built_in, true, {}));
  definitions->own_ = definitions->Merge(false);
  definitions->built_in_ = definitions->Merge(true);
  return definitions;
}

const LayoutDefinitions::TextLayout* LayoutDefinitions::Find(std::string_view name) const {
  const auto found = std::ranges::find(
      layouts_, name, [](auto& layout) -> std::string_view { return layout.traits.name; });
  return found == layouts_.end() ? nullptr : &*found;
}

absl::Status LayoutDefinitions::AddSection(const ConfigNode& section, bool built_in,
                                           std::span<const std::string_view> reserved) {
  RETURN_IF_ERROR(section.CheckKeys({"text", "fields"}));
  ASSIGN_OR_RETURN(const std::vector<ConfigNode> items, section["text"].Items());
  for (const ConfigNode& item : items) {
    RETURN_IF_ERROR(
        item.CheckKeys({"name", "patterns", "levels", "carrier", "escapes", "ends_at"}));
    std::string name;
    RETURN_IF_ERROR(item["name"].Read(name));
    if (name.empty() || !std::ranges::all_of(name, scan::IsNameByte)) {
      return item.Error("needs a name of letters, digits, dots, hyphens and underscores");
    }
    if (!built_in && (Find(name) != nullptr || std::ranges::count(reserved, name) > 0)) {
      return item["name"].Error("is already taken");
    }
    TextLayout& layout = layouts_.emplace_back();
    layout.traits.name = name;
    layout.built_in = built_in;
    RETURN_IF_ERROR(ReadTextLayout(item, layout));
  }
  return AddFields(section["fields"]);
}

absl::Status LayoutDefinitions::AddFields(const ConfigNode& node) {
  ASSIGN_OR_RETURN(const auto entries, node.Entries());
  for (const auto& [key, value] : entries) {
    const auto* role = std::ranges::find(kFieldRoleNames, key);
    if (role == kFieldRoleNames.end()) {
      std::string problem = "unknown key; the keys are";
      for (const std::string_view known : kFieldRoleNames) problem.append(" ").append(known);
      return value.Error(problem);
    }
    std::vector<std::string> names;
    if (std::string text; value.is_scalar()) {
      RETURN_IF_ERROR(value.Read(text));
      names = absl::StrSplit(text, ' ', absl::SkipEmpty());
    } else {
      RETURN_IF_ERROR(value.Read(names));
    }
    for (const std::string& name : names) {
      fields_.Add(name, static_cast<FieldRole>(role - kFieldRoleNames.begin()));
    }
  }
  return absl::OkStatus();
}

std::optional<PatternTree> LayoutDefinitions::Merge(bool built_in) const {
  std::vector<const Pattern*> patterns;
  for (const TextLayout& layout : layouts_) {
    if (layout.built_in != built_in) continue;
    for (const Pattern& pattern : layout.patterns) patterns.push_back(&pattern);
  }
  if (patterns.empty()) return std::nullopt;
  return PatternTree(patterns);
}

}  // namespace errsift

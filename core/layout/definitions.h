// The layouts and field names that the operator's config and config/layouts.yaml define.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"
#include "core/layout/fields.h"
#include "core/layout/pattern.h"

namespace errsift {

// Immutable, and shared between threads.
class LayoutDefinitions {
 public:
  struct TextLayout {
    LayoutTraits traits;
    std::vector<OwnLevel> levels;
    std::vector<Pattern> patterns;
    bool built_in = false;
  };

  // `reserved` lists the names that no layout of the operator's may take.
  static absl::StatusOr<std::shared_ptr<const LayoutDefinitions>> Create(
      const ConfigNode& section, std::span<const std::string_view> reserved);

  const std::deque<TextLayout>& text_layouts() const { return layouts_; }
  const TextLayout* Find(std::string_view name) const;
  const FieldNames& fields() const { return fields_; }
  const PatternTree& built_in_patterns() const { return *built_in_; }
  const PatternTree* own_patterns() const { return own_ ? &*own_ : nullptr; }

 private:
  absl::Status AddSection(const ConfigNode& section, bool built_in,
                          std::span<const std::string_view> reserved);
  absl::Status AddFields(const ConfigNode& node);
  std::optional<PatternTree> Merge(bool built_in) const;

  std::deque<TextLayout> layouts_;  // patterns point into these
  FieldNames fields_;
  std::optional<PatternTree> built_in_;
  std::optional<PatternTree> own_;
};

}  // namespace errsift

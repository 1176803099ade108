// The categories of a table: which templates belong together. Immutable and safe on any thread.
// It fits every snapshot with the template_set of the one it was made from.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/catalog/groups.h"
#include "core/cluster/cluster.h"
#include "core/table/snapshot.h"

namespace errsift {

inline constexpr uint32_t kNoCategory = std::numeric_limits<uint32_t>::max();

// An id as users see it: 16 hex digits.
std::string FormatId(uint64_t id);

class Catalog {
 public:
  // Clusters all templates, unweighted.
  static Catalog OfAll(const TableSnapshot& table, const Rules& rules);

  // Clusters only the templates with a count above 0, weighted by it, as the paper profile does for
  // each window. `counts` has one entry per template.
  static Catalog OfCounted(const TableSnapshot& table, const Rules& rules,
                           std::span<const uint64_t> counts);

  // `grouping` has one entry per template, kNoCategory for those in none.
  Catalog(const TableSnapshot& table, Grouping grouping);

  size_t size() const { return texts_.size(); }
  std::span<const std::string> texts() const { return texts_; }

  // kNoCategory for skipped records. The overflow template has a category to itself.
  uint32_t CategoryOf(uint32_t templ) const { return category_of_[templ]; }
  std::span<const uint32_t> Members(uint32_t category) const { return members_[category]; }

  // The member whose id is the category's: the oldest by event time, then by id.
  const TemplateRow& Oldest(const TableSnapshot& table, uint32_t category) const;

  // The place of the template with this id, or of the one that it was folded or linked into.
  std::optional<uint32_t> FindTemplate(const TableSnapshot& table, uint64_t id) const;

  // The category of that template. kNoCategory if there is none.
  uint32_t CategoryOfId(const TableSnapshot& table, uint64_t id) const {
    const std::optional<uint32_t> templ = FindTemplate(table, id);
    return templ ? category_of_[*templ] : kNoCategory;
  }

  // The category of an id as users type it: whole, or a prefix of at least 4 digits.
  absl::StatusOr<uint32_t> Resolve(const TableSnapshot& table, std::string_view id) const;

 private:
  std::vector<std::string> texts_;
  std::vector<uint32_t> category_of_;
  PlaceGroups members_;
  absl::flat_hash_map<uint64_t, uint32_t> template_of_id_;
};

}  // namespace errsift

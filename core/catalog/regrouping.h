// Plans the two changes that move counts between templates. Each is then applied through the
// journal, so that every node makes it at the same point.
#pragma once

#include <memory>

#include "core/catalog/catalog.h"
#include "errsift/store/v1/table.pb.h"

namespace errsift {

// Frees memory: the members of each category become one template, with the category's id and text.
store::v1::Regrouping PlanFold(const TableSnapshot& table, const Catalog& catalog);

// Follows new rules: each template becomes what its first sample gives under them.
store::v1::Regrouping PlanRelink(const TableSnapshot& table,
                                 const std::shared_ptr<const Rules>& rules);

}  // namespace errsift

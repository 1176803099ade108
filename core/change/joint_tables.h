// Lets two tables be clustered together and compared series by series.
#pragma once

#include <memory>
#include <utility>

#include "core/table/snapshot.h"

namespace errsift {

using SharedTable = std::shared_ptr<const TableSnapshot>;

// Two tables that hold the templates, series and names of both, in the same places, and each its
// own counts. A template that both have keeps the row of `first`.
std::pair<SharedTable, SharedTable> JoinTables(const TableSnapshot& first,
                                               const TableSnapshot& second);

}  // namespace errsift

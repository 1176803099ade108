// Prints the replies of ClusterWindow as they come, so that a large answer is never held whole.
#pragma once

#include <cstddef>
#include <memory>

#include "absl/time/time.h"
#include "errsift/v1/categories.pb.h"

namespace errsift {

// The most bins that the table has room for.
inline constexpr size_t kTrendColumns = 16;

class CategoryPrinter {
 public:
  virtual ~CategoryPrinter() = default;

  // `summary` is the first reply without its categories.
  virtual void Begin(const v1::ClusterWindowResponse& summary) = 0;
  // A reply that holds only categories, at least one.
  virtual void Add(const v1::ClusterWindowResponse& page) = 0;
  virtual void End(const v1::ClusterWindowResponse& summary) = 0;
};

// For people. With 0 columns nothing is cut.
std::unique_ptr<CategoryPrinter> NewTablePrinter(absl::TimeZone zone, size_t columns);
std::unique_ptr<CategoryPrinter> NewJsonPrinter();
std::unique_ptr<CategoryPrinter> NewCsvPrinter();

}  // namespace errsift

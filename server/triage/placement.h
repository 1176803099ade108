// A book's decisions laid over a catalog: the categories after merges by hand, and the decisions
// that each follows. Immutable. It fits every snapshot that the catalog fits.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "server/logs/logs_part.h"
#include "server/triage/book.h"

namespace errsift {

// The latest decision on each subject about one category.
class Rulings {
 public:
  // Null if there is none.
  const Decision* On(Decision::SubjectCase subject) const { return by_subject_[subject]; }
  void Set(const Decision& decision) { by_subject_[decision.subject_case()] = &decision; }
  std::span<const Decision* const> all() const { return by_subject_; }  // with nulls

  bool merged = false;
  uint32_t leader = 0;  // the clustered category that gives it its text and its rulings

 private:
  std::array<const Decision*, Decision::kMerger + 1> by_subject_{};
};

class TriagePlacement {
 public:
  TriagePlacement(std::shared_ptr<const TriageBook> book, const LogsView& clustered);

  const std::shared_ptr<const TriageBook>& book() const { return book_; }
  const std::shared_ptr<const Catalog>& clustered() const { return clustered_; }
  const std::shared_ptr<const Catalog>& merged() const { return merged_; }

  // By category of `clustered` and of `merged`. Those that nobody has triaged are left out.
  const std::map<uint32_t, Rulings>& clustered_rulings() const { return clustered_rulings_; }
  const std::map<uint32_t, Rulings>& rulings() const { return rulings_; }

  // The category of `merged` that holds one of `clustered`.
  uint32_t MergedOf(uint32_t category) const {
    return merged_->CategoryOf(clustered_->Members(category).front());
  }

 private:
  // By clustered category: the one that it is merged into, for those that are.
  std::map<uint32_t, uint32_t> FindLeaders(const TableSnapshot& table) const;

  std::shared_ptr<const TriageBook> book_;
  std::shared_ptr<const Catalog> clustered_;
  std::shared_ptr<const Catalog> merged_;
  std::map<uint32_t, Rulings> clustered_rulings_;
  std::map<uint32_t, Rulings> rulings_;
};

}  // namespace errsift

// Places, such as those of series, listed by the group that each is in. Immutable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace errsift {

class PlaceGroups {
 public:
  PlaceGroups() = default;

  // `group_of(place)` is called twice. A place whose group is not below `groups` is in none.
  template <class GroupOf>
  PlaceGroups(size_t places, size_t groups, GroupOf group_of) : begin_(groups + 1) {
    for (uint32_t place = 0; place < places; ++place) {
      if (const size_t group = group_of(place); group < groups) ++begin_[group];
    }
    std::partial_sum(begin_.begin(), begin_.end(), begin_.begin());
    places_.resize(begin_.back());
    for (uint32_t place = places; place-- > 0;) {
      if (const size_t group = group_of(place); group < groups) places_[--begin_[group]] = place;
    }
  }

  // In rising order.
  std::span<const uint32_t> operator[](size_t group) const {
    return {places_.data() + begin_[group], places_.data() + begin_[group + 1]};
  }

 private:
  std::vector<uint32_t> places_;
  std::vector<uint32_t> begin_;  // by group, and one more
};

}  // namespace errsift

// Learns which words of a set of templates are values. Templates that agree in all but one place
// are siblings, and that place is a slot if its tokens give enough evidence of being names.
// The result does not depend on the order in which templates are added.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/cluster/tokens.h"

namespace errsift {

class SlotLearner {
 public:
  // The bytes of a template that proved to be a value.
  struct Slot {
    uint32_t row;
    uint16_t begin;
    uint16_t end;
    auto operator<=>(const Slot&) const = default;
  };

  // Rows count from 0 in the order added.
  void Add(std::span<const Token> tokens);

  // Masks the values among the rows' tokens.
  void Learn();

  // Equal for rows whose tokens are now equal.
  uint64_t Signature(size_t row) const { return HashTokens(rows_[row]); }

  // From left to right, after Learn.
  std::span<const Slot> SlotsOf(uint32_t row) const;

 private:
  // Some adjacent tokens of a row, and a hash of what surrounds them.
  struct Place {
    uint64_t context;
    uint32_t row;
    uint16_t first;
    uint8_t size;
    uint8_t variety = 0;  // of its siblings: see Variety
  };
  using PlaceVisitor = absl::FunctionRef<void(const Place&)>;
  using PlaceFinder = void (*)(std::span<const Token> tokens, uint32_t row, PlaceVisitor visit);

  static void FindSinglePlaces(std::span<const Token> tokens, uint32_t row, PlaceVisitor visit);
  static void FindJointPlaces(std::span<const Token> tokens, uint32_t row, PlaceVisitor visit);

  bool RunRound(PlaceFinder find);
  std::vector<Place> SharedPlaces(PlaceFinder find) const;
  void Judge(std::span<Place> siblings, std::vector<Place>& slots, std::vector<Place>& words) const;
  bool IsPhrase(const Place& place) const {
    return place.size > 1 && !TokensAt(place)[0].character;
  }
  void MaskSlots(std::vector<Place>& slots);
  std::span<Token> TokensAt(const Place& place) const {
    return rows_[place.row].subspan(place.first, place.size);
  }

  std::vector<std::vector<Token>> blocks_;  // never reallocated, since rows point into them
  std::vector<std::span<Token>> rows_;
  std::vector<Slot> slots_;
};

}  // namespace errsift

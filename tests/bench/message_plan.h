// A message with places for values, compiled so that writing one is a few dozen short copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace errsift {

// SplitMix64. The standard's distributions differ between libraries, and the workload must not.
class SeededRandom {
 public:
  SeededRandom(uint64_t seed, uint64_t stream) : state_(seed) {
    state_ = Next() ^ stream;
    state_ = Next();
  }

  uint64_t Next() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }

  // `bound` is at most 2^32.
  size_t Below(size_t bound) { return ((Next() >> 32) * bound) >> 32; }

 private:
  uint64_t state_;
};

// Immutable; threads may share it.
class MessagePlan {
 public:
  // "{id}", "{hex}" and the other names in message_plan.cc are values. Text between "{?}" and "{.}"
  // is in two messages of three, and text between "{*}" and "{.}" comes one to four times.
  explicit MessagePlan(std::string_view pattern);

  // The room that Write needs, which is more than it fills.
  size_t room() const { return room_; }

  // Returns the end of what it wrote.
  char* Write(SeededRandom& random, char* out) const;

 private:
  // Fixed text, then `least` to `least + spread - 1` units from a random place in a pool.
  struct Piece {
    uint32_t text_begin = 0;
    uint32_t text_size = 0;
    const char* pool = nullptr;
    uint16_t unit = 0;
    uint16_t least = 0;
    uint16_t spread = 0;
    bool word = false;  // the pool holds words of `unit` bytes, whose last byte is their size
  };
  struct Section {
    std::vector<Piece> pieces;
    char repeat = '.';
  };

  void Add(std::string_view pattern);

  std::string text_;
  std::vector<Section> sections_;
  size_t room_ = 0;
};

}  // namespace errsift

// Matches log headers against patterns such as "{time} [{any}] {LEVEL} {word} - ".
// docs/layouts.md describes the fields. Patterns are merged into a tree, so that what they start
// with is read once, and the next byte selects the branches worth trying.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/layout/fields.h"
#include "core/layout/head.h"

namespace errsift {

// A word that one layout uses where the level stands.
struct OwnLevel {
  std::string word;
  Level level = Level::kNone;
  bool continues = false;
  uint64_t start = 0;  // the word's first eight bytes
};

struct PatternElement {
  enum class Kind : uint8_t {
    kLiteral,
    kNewline,
    kTime,
    kSyslogTime,  // only checks the time before it
    kEpoch,
    kLevel,
    kUpperLevel,
    kOwnLevel,
    kPriority,
    kService,
    kRelease,
    kTraceId,
    kTag,
    kNumber,
    kWord,
    kLogger,
    kAny,
    kBracketed,
    kData,
    kFields,
    kPrefix,
    kEnd,  // of a pattern that others continue
  };

  bool operator==(const PatternElement&) const = default;

  Kind kind = Kind::kLiteral;
  char byte = 0;  // the literal, or what ends a field
  const std::vector<OwnLevel>* own_levels = nullptr;
};

struct Pattern {
  // `layout` and `own_levels` must outlive the pattern. With own levels, {level} means only them.
  static absl::StatusOr<Pattern> Parse(std::string_view text, const LayoutTraits& layout,
                                       const std::vector<OwnLevel>& own_levels);

  std::vector<PatternElement> elements;
  const LayoutTraits* layout = nullptr;
};

// The per-thread state that matching needs.
struct HeaderTools {
  HeaderTools(const FieldNames& names, bool day_first)
      : times(day_first), fields(names, times, levels) {}

  TimeReader times;
  LevelReader levels;
  FieldCollector fields;
  const char* limit = nullptr;  // the end of the text, for patterns of two lines
};

// Immutable, and shared between threads. Where patterns part, the earlier is tried first, and one
// that goes on is tried before one that ends.
class PatternTree {
 public:
  explicit PatternTree(std::span<const Pattern* const> patterns);

  // `p` is in a line that ends with a newline and padding. On failure `head` holds rubbish.
  bool Match(const char* p, HeaderTools& tools, Head& head) const {
    const uint32_t* choice = ChoiceAt(0, p);
    return *choice != kNoStep && Search(choice, p, tools, head);
  }

 private:
  static constexpr uint32_t kNoStep = 0;  // the root, which nothing leads to

  // An element, with the literal bytes that all its patterns have next. It is followed by the
  // next step, by a choice of steps, or by the message.
  struct Step {
    PatternElement element;
    uint64_t literal = 0;
    uint64_t literal_mask = 0;
    uint8_t literal_size = 0;
    bool more_spaces = false;
    bool has_next = false;
    uint8_t captures = 0;                  // of the pattern that ends here
    uint32_t branches = 0;                 // in branches_
    const LayoutTraits* layout = nullptr;  // of the pattern that ends here
  };

  struct Node;
  uint32_t AddStep(const Node& node);
  void AddBranches(const Node& node, uint32_t index);
  const uint32_t* ChoiceAt(uint32_t branches, const char* p) const {
    return &choices_[branches_[branches][static_cast<uint8_t>(*p)]];
  }

  bool Search(const uint32_t* choice, const char* p, HeaderTools& tools, Head& head) const;
  static void Accept(const Step& step, const char* p, Head& head);

  std::vector<Step> steps_;
  // For each next byte, where in choices_ the steps that can start with it are listed.
  std::vector<std::array<uint32_t, 256>> branches_;
  std::vector<uint32_t> choices_;  // lists that end with kNoStep
};

}  // namespace errsift

// Container runtimes and their tools wrap each line that a program prints. Unwrapping gives back
// the program's lines, with the parts of long ones joined.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/layout/json_fields.h"
#include "core/layout/lines.h"

namespace errsift {

enum class Wrapper : uint8_t { kKubectl, kCompose, kCri, kDocker, kTimestamps, kIndented };

inline constexpr std::array<std::string_view, 6> kWrapperNames = {
    "kubectl", "compose", "cri", "docker", "timestamps", "indented"};

// How many lines of other streams may stand between two lines that belong together.
inline constexpr size_t kInterleaveReach = 8;

// For one thread. Results stay valid until the next call, and while the wrapped lines do.
class Unwrapper {
 public:
  // Where an unwrapped line came from.
  struct Origin {
    std::string_view source;  // the container or stream
    std::string_view service;
    const char* time = nullptr;
    uint32_t line = 0;
    bool cuttable = false;  // no wrapped line before this one belongs with one after it
  };

  // The outermost first.
  explicit Unwrapper(std::vector<Wrapper> wrappers) : wrappers_(std::move(wrappers)) {}

  // A line that is not wrapped passes as it is.
  Lines Unwrap(const Lines& lines);
  std::span<const Origin> origins() const { return origins_; }
  bool ends_in_part() const { return ends_in_part_; }

  // The wrapper around the first lines, if there is one.
  static std::optional<Wrapper> Detect(const Lines& lines);

 private:
  struct Piece {
    std::string_view text;
    Origin origin;
    bool partial = false;
    bool taken = false;
  };

  bool Peel(Wrapper wrapper, Piece& piece);
  bool PeelDocker(Piece& piece);
  size_t FindSequel(size_t index) const;

  std::vector<Wrapper> wrappers_;
  JsonFields json_;
  std::string mended_;
  std::deque<std::string> unescaped_;
  std::vector<Piece> pieces_;
  std::vector<Origin> origins_;
  bool ends_in_part_ = false;
  std::string text_;
  LineSplitter splitter_;
};

}  // namespace errsift

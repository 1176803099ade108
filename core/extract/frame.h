// Reads one line of a stack trace, in the syntax of the JVM, .NET, Node, Python, Go, Ruby, PHP,
// Rust, Elixir, Dart, Apple, glog, gdb or a sanitizer. The lines come from a shape, so each number
// reads "0".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace errsift {

// Views of the lines it was read from. Either may be empty.
struct StackFrame {
  std::string_view function;
  std::string_view file;
  bool outermost_first = false;  // as Python prints them
  bool takes_next_line = false;  // which held the file
};

std::optional<StackFrame> ReadFrame(std::string_view line, std::string_view next_line);

// The frame's name without what changes from build to build: arguments, lambda and closure numbers,
// async wrappers. Empty for a frame that is wholly generated or unknown.
std::string StableFrameName(const StackFrame& frame);

// A list in the form of config/framework-frames.txt.
class FrameList {
 public:
  explicit FrameList(std::vector<std::string> entries = {});
  static const FrameList& Frameworks();

  bool Has(const StackFrame& frame) const;
  const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::vector<std::string> entries_;  // sorted
};

}  // namespace errsift

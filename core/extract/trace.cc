#include "core/extract/trace.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/extract/characters.h"
#include "core/extract/lexicon.h"

namespace errsift {
namespace {

size_t Indent(std::string_view line) {
  return std::ranges::find_if_not(line, IsBlank) - line.begin();
}

// A line that a runtime prints between frames, or that only says how many it left out.
bool IsFiller(std::string_view text) {
  static constexpr std::string_view kStarts[] = {"... 0 ",
                                                 "--- End of",
                                                 "Traceback (most recent",
                                                 "[Previous line repeated",
                                                 "goroutine 0 ",
                                                 "...additional frames",
                                                 "...0 frames",
                                                 "Stack trace:",
                                                 "stack backtrace:",
                                                 "note: run with",
                                                 "note: Some details",
                                                 "[signal ",
                                                 "[CIRCULAR",
                                                 "exit status 0",
                                                 "Node.js 0",
                                                 "PC: @"};
  return std::ranges::none_of(text, [](char byte) { return IsLetter(byte) || !IsAscii(byte); }) ||
         std::ranges::any_of(kStarts,
                             [text](std::string_view start) { return text.starts_with(start); });
}

// "com.example" of "com.example.shop.Cart.add", if the frame is of the JVM.
std::string_view Organisation(const StackFrame& frame) {
  if (!Contains(frame.file, ".java") && !Contains(frame.file, ".kt") &&
      !Contains(frame.file, ".scala")) {
    return {};
  }
  const size_t dot = frame.function.find('.');
  return frame.function.substr(0, dot <= 3 ? frame.function.find('.', dot + 1) : dot);
}

// Where an overflowing stack is cut is chance, so a cycle at the top is put in a fixed order.
void SortTopCycle(std::vector<std::string>& names) {
  if (names.empty()) return;
  const auto again = std::find(names.begin() + 1, names.end(), names[0]);
  if (names.end() - again >= again - names.begin() && std::equal(names.begin(), again, again)) {
    std::sort(names.begin(), again);
  }
}

void AppendTopFrames(std::vector<StackFrame>& stack, const FrameRules& rules,
                     std::vector<TraceLine>& lines) {
  constexpr size_t kCycleNames = 16;  // repeats are kept this far, enough to see a cycle twice
  if (stack.empty()) return;
  if (stack[0].outermost_first) std::ranges::reverse(stack);
  // Above Go's last panic() are only the deferred calls that passed it on.
  const auto panic = std::find_if(stack.rbegin(), stack.rend(), [](const StackFrame& frame) {
    return frame.function == "panic" || frame.function == "runtime.gopanic";
  });
  std::vector<std::string> names;
  std::string_view organisation;
  bool left_application = false;
  for (const StackFrame& frame : std::span(panic.base(), stack.end())) {
    if (!rules.application.Has(frame)) {
      // Past a framework, another organisation's frames are a library that no list names.
      if (FrameList::Frameworks().Has(frame) || rules.frameworks.Has(frame) ||
          (left_application && Organisation(frame) != organisation)) {
        left_application = !names.empty();
        continue;
      }
    }
    std::string name = StableFrameName(frame);
    if (name.empty()) continue;
    organisation = Organisation(frame);
    if (names.size() < kCycleNames || std::ranges::find(names, name) == names.end())
      names.push_back(std::move(name));
    if (names.size() == kCycleNames + rules.top_frames) break;
  }
  SortTopCycle(names);
  const size_t first = lines.size();
  for (std::string& name : names) {
    if (lines.size() - first == rules.top_frames) break;
    const auto kept = std::span(lines).subspan(first);
    if (std::ranges::find(kept, name, &TraceLine::text) == kept.end())
      lines.push_back({std::move(name), true});
  }
  stack.clear();
}

}  // namespace

std::vector<TraceLine> ReduceTrace(std::string_view shape, const FrameRules& rules) {
  const auto take_line = [&shape] {
    const std::string_view line = shape.substr(0, shape.find('\n'));
    shape.remove_prefix(std::min(shape.size(), line.size() + 1));
    return line;
  };
  std::vector<TraceLine> lines;
  std::vector<StackFrame> stack;
  size_t frame_indent = 0;
  bool ignoring = false;  // the frames of a bystander: another goroutine, or a suppressed exception
  for (std::string_view next = take_line(); !next.empty() || !shape.empty();) {
    const std::string_view line = std::exchange(next, take_line());
    const std::string_view text = TrimBlanks(line);
    if (const std::optional<StackFrame> frame = ReadFrame(line, next)) {
      if (frame->takes_next_line) next = take_line();
      if (!ignoring) stack.push_back(*frame);
      frame_indent = Indent(line);
      continue;
    }
    if (text.starts_with("Suppressed: ") || (text.starts_with("goroutine 0 ") && !stack.empty())) {
      ignoring = true;
      continue;
    }
    if (IsFiller(text) || (ignoring && Indent(line) > 0)) continue;
    if (!stack.empty() && Indent(line) > 0) {
      // Python's source lines, and the properties of a Node error.
      if (stack.back().outermost_first ? Indent(line) > frame_indent
                                       : !Contains(text, "ause") && !ReadsAsOutcome(text)) {
        continue;
      }
    }
    ignoring = false;
    AppendTopFrames(stack, rules, lines);
    lines.push_back({std::string(text), false});
  }
  AppendTopFrames(stack, rules, lines);
  return lines;
}

}  // namespace errsift

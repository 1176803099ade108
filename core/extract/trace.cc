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
                                                 "--- ",
                                                 "Exception Group Traceback",
                                                 "<asynchronous",
                                                 "[Switching to",
                                                 "[New ",
                                                 "[Current thread",
                                                 "0\t",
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
  if (!frame.file.contains(".java") && !frame.file.contains(".kt") &&
      !frame.file.contains(".scala")) {
    return {};
  }
  const size_t dot = frame.function.find('.');
  return frame.function.substr(0, dot <= 3 ? frame.function.find('.', dot + 1) : dot);
}

// The names without what recursion added: "a b c b c b d" becomes "a b d", as with no recursion.
std::vector<std::string> WithoutCycles(std::vector<std::string> names, bool overflow) {
  const auto repeats = [&names](const std::string& name) {
    return std::ranges::count(names, name) > 1;
  };
  if (names.empty()) return names;
  // A stack that ends inside its cycle was cut short, so which frame leads out is not known.
  const bool cut = repeats(names.back());
  const bool starts_anywhere = (cut || overflow) && repeats(names[0]);
  std::vector<std::string> kept;
  for (const std::string& name : names) {
    const auto earlier = std::ranges::find(kept, name);
    if (earlier == kept.end()) {
      if (!overflow || !starts_anywhere || repeats(name)) kept.push_back(name);
    } else if (!cut && !overflow) {
      kept.erase(earlier + 1, kept.end());
    }
  }
  if (starts_anywhere) std::sort(kept.begin(), std::find_if_not(kept.begin(), kept.end(), repeats));
  return kept;
}

bool ReportsOverflow(std::string_view text) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"StackOverflow", "RecursionError", "call stack size",
                                              "tack overflow", "level too deep"},
      [text](std::string_view sign) { return text.contains(sign); });
}

// Python draws a margin beside the traces of an exception group.
std::string_view WithoutMargin(std::string_view line) {
  const std::string_view text = line.substr(Indent(line));
  return text.size() < line.size() &&
                 (text.starts_with("| ") || text.starts_with("+ Exception Group"))
             ? text.substr(2)
             : line;
}

// What gdb prints before a backtrace repeats its first frame.
bool IsStopLocation(std::string_view text) {
  return text.ends_with(":0") && text.contains(" (") && text.contains(") at ") &&
         (text.starts_with("0 in ") || text.find(' ') == text.find(" ("));
}

void AppendTopFrames(std::vector<StackFrame>& stack, const FrameRules& rules, bool overflow,
                     std::vector<TraceLine>& lines) {
  constexpr size_t kMostNames = 200;  // bounds the search for cycles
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
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
    if (names.size() == kMostNames) break;
  }
  names = WithoutCycles(std::move(names), overflow);
  names.resize(std::min(names.size(), rules.top_frames));
  for (std::string& name : names) lines.push_back({std::move(name), true});
  stack.clear();
}

}  // namespace

std::vector<TraceLine> ReduceTrace(std::string_view shape, const FrameRules& rules) {
  const auto take_line = [&shape] {
    const std::string_view line = shape.substr(0, shape.find('\n'));
    shape.remove_prefix(std::min(shape.size(), line.size() + 1));
    return WithoutMargin(line);
  };
  const bool overflow = ReportsOverflow(shape);
  const bool has_backtrace = shape.contains("\n#0 ");
  std::vector<TraceLine> lines;
  std::vector<StackFrame> stack;
  size_t frame_indent = 0;
  bool below_frames = false;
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
    if (IsFiller(text) || (ignoring && Indent(line) > 0) || (has_backtrace && IsStopLocation(text)))
      continue;
    if (text.starts_with("panic: ") && !lines.empty() && lines.back().text.ends_with("]") &&
        lines.back().text.contains(" [recovered"))
      lines.pop_back();
    below_frames = (below_frames || !stack.empty()) && Indent(line) > 0;
    if (below_frames) {
      // Python's source lines, and the properties of a Node error.
      if (!stack.empty() && stack.back().outermost_first
              ? Indent(line) > frame_indent
              : !text.contains("ause") && !ReadsAsOutcome(text)) {
        continue;
      }
    }
    ignoring = false;
    below_frames = below_frames && IsLower(text[0]);  // more properties may follow one
    AppendTopFrames(stack, rules, overflow, lines);
    lines.push_back(
        {std::string(below_frames && text.ends_with(',') ? text.substr(0, text.size() - 1) : text),
         false});
  }
  AppendTopFrames(stack, rules, overflow, lines);
  return lines;
}

}  // namespace errsift

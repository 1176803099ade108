#include "core/extract/frame.h"

#include <algorithm>
#include <utility>

#include "core/extract/characters.h"
#include "core/extract/lexicon.h"
#include "core/extract/sorted.h"

namespace errsift {

std::string_view FrameworkFramesFile();

namespace {

bool Skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = TrimBlanks(text.substr(prefix.size()));
  return true;
}

// All of the text if it lacks the mark.
std::string_view Before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

// Nothing if the text lacks the mark.
std::string_view Behind(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

std::string_view LastSegment(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

// "a::B<int>::f" from "void a::B<int>::f(int) const".
std::string_view NativeFunction(std::string_view symbol) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  size_t begin = 0;
  size_t end = 0;
  for (int depth = 0; end < symbol.size(); ++end) {
    if (symbol.substr(end).starts_with(kAnonymous)) end += kAnonymous.size() - 1;
    const char byte = symbol[end];
    depth += (byte == '<') - (byte == '>');
    if (depth > 0) continue;
    const std::string_view rest = symbol.substr(end);
    if (byte == '(' || rest.starts_with(" (") || rest.starts_with(" /") || rest.starts_with(" ./"))
      break;
    if (byte == ' ') begin = end + 1;
  }
  return symbol.substr(begin, end - begin);
}

// What follows "at ": the JVM, .NET or Node.
std::optional<StackFrame> ReadAtFrame(std::string_view text) {
  Skip(text, "async ");
  Skip(text, "new ");
  if (text.ends_with(" {")) text.remove_suffix(2);  // the error's properties follow
  if (text.ends_with("(index 0)") || text.ends_with("(native)")) return StackFrame{};
  const size_t open = text.find('(');
  if (open == std::string_view::npos) {
    if (!text.contains(":0") && text != "<anonymous>") return std::nullopt;
    return StackFrame{.file = text};
  }
  std::string_view function = Before(TrimBlanks(text.substr(0, open)), " [as ");
  if (function.contains(' ')) return std::nullopt;
  const std::string_view inside = text.substr(open + 1);
  // "java.base/java.lang.Thread.run" names its module, but "A$$Lambda$0/0.run" does not.
  if (!function.contains("$$")) function = function.substr(function.rfind('/') + 1);
  return StackFrame{function,
                    inside.contains(") in ") ? Behind(inside, ") in ") : Before(inside, ")")};
}

// What follows "#0": gdb, a sanitizer or PHP.
std::optional<StackFrame> ReadNumberedFrame(std::string_view text) {
  if (text == "{main}") return StackFrame{};
  if (text.contains("(0): ") || text.starts_with("[internal function]: ")) {
    return StackFrame{Before(Behind(text, ": "), "("), Before(text, "(")};
  }
  const bool has_address = Skip(text, "0 ");
  Skip(text, "in ");
  if (!has_address && !text.contains('(') && !text.starts_with('<')) return std::nullopt;
  if (text.starts_with("<signal")) return StackFrame{};
  return StackFrame{NativeFunction(text), text.substr(text.rfind(' ') + 1)};
}

bool IsGeneratedPart(std::string_view part) {
  if (!IsDigit(part.back())) return (ListedRoles(part) & kGeneratedPart) != 0;
  return part.size() == 1 || part.contains("__") ||
         (ListedRoles(part.substr(0, part.size() - 1)) & kGeneratedPart);
}

bool IsProxy(const StackFrame& frame) {
  const std::string_view function = frame.function;
  if (function.contains("$$anonfun") || function.contains("$$inlined")) return false;
  return function.contains("$$") || function.contains("Proxy$") || function.contains("$Proxy") ||
         frame.file == "<generated>" || (frame.file == "Unknown Source" && function.contains('$'));
}

}  // namespace

std::optional<StackFrame> ReadFrame(std::string_view line, std::string_view next_line) {
  std::string_view text = TrimBlanks(line);
  std::string_view next = TrimBlanks(next_line);
  if (Skip(text, "at ")) return ReadAtFrame(text);
  // .NET translates the word.
  for (const std::string_view at :
       {"bei ", "à ", "en ", "em ", "in ", "в ", "在 ", "於 ", "場所 ", "위치: "}) {
    if (IsBlank(ByteAt(line, 0)) && Before(text, "(").contains('.') && text.contains(')') &&
        Skip(text, at))
      return ReadAtFrame(text);
  }
  if (text.starts_with("File ") && text.contains(", line 0")) {
    return StackFrame{Behind(text, ", in "), Before(text.substr(6), ", line 0"), true};
  }
  if (Skip(text, "@ ")) {
    if (!Skip(text, "0")) return std::nullopt;
    Skip(text, "0 ");  // the frame's size
    Skip(text, "(unknown) ");
    return StackFrame{NativeFunction(text)};
  }
  if (Skip(text, "#0 ")) return ReadNumberedFrame(text);
  if (next.contains(".go:0") || next.contains(".s:0")) {
    if (text.starts_with("created by ")) return StackFrame{.takes_next_line = true};
    if (text.ends_with(')') && !Before(text, "(").contains(' ')) {
      return StackFrame{text.substr(0, text.rfind('(')), next, false, true};
    }
    // Error and logging libraries print no arguments.
    if (IsBlank(ByteAt(next_line, 0)) && text.contains('.') && !text.contains(' ') &&
        !text.contains(":0")) {
      return StackFrame{text, next, false, true};
    }
  }
  if (text.contains(":0:in ")) {
    Skip(text, "from ");
    const std::string_view method = Behind(text, ":0:in ");
    // The first line of a Ruby trace goes on with the message.
    if (!method.ends_with('\'')) return std::nullopt;
    return StackFrame{method.substr(method.rfind(' ') + 1), Before(text, ":0:in ")};
  }
  if (IsBlank(ByteAt(line, 0)) && Skip(text, "0: ")) {
    Skip(text, "0 - ");
    const bool has_file = Skip(next, "at ");
    if (!has_file && text.contains(' ') && !text.contains("::")) return std::nullopt;
    return StackFrame{Before(text, " as "), has_file ? next : std::string_view(), false, has_file};
  }
  // Apple's "3  Shop  0x1024 Cart.total() + 12"
  if (text.starts_with("0  ") && text.contains(" + 0") && text.contains(" 0 ")) {
    Skip(text, "0 ");
    return StackFrame{Before(Before(Behind(text, " 0 "), " + 0"), "("), Before(text, " ")};
  }
  if (text.contains(".ex:0: ") || text.contains(".erl:0: ")) {
    return StackFrame{Before(text.substr(text.rfind(' ') + 1), "/"), text};
  }
  if (text.contains('@') && text.ends_with(":0:0") && !text.contains(' ')) {
    return StackFrame{Before(text, "@"), Behind(text, "@")};
  }
  return std::nullopt;
}

std::string StableFrameName(const StackFrame& frame) {
  if (IsProxy(frame)) return {};
  const bool native = frame.function.contains("::");
  std::string name;
  const auto append = [&](std::string_view part) {
    if (!name.empty()) name += native ? "::" : ".";
    name += part;
  };
  const auto in_part = [](char byte) {
    return IsAlnum(byte) || IsOneOf(byte, "_~") || !IsAscii(byte);
  };
  const auto file_stem = [&] {
    const std::string_view file = LastSegment(frame.file);
    return file.substr(0, std::ranges::find_if_not(file, in_part) - file.begin());
  };
  // Python's comprehensions and lambdas are frames in some versions only.
  if (frame.outermost_first && frame.function.starts_with('<') && frame.function != "<module>")
    return {};
  if (frame.outermost_first && !HasDigit(file_stem())) append(file_stem());
  std::string_view function = frame.function.substr(frame.function.rfind('/') + 1);
  // Go's "(*List[...]).Add" and Objective-C's "-[List add]" go on after the bracket.
  if (!function.contains("[...]") && ByteAt(function, 1) != '[') function = Before(function, "[");
  int template_depth = 0;
  for (size_t begin = 0, end = 0; begin < function.size(); begin = end + 1) {
    for (end = begin; end < function.size() && in_part(function[end]);) ++end;
    const std::string_view part = function.substr(begin, end - begin);
    // .NET's "<>c" and "<Run>d", Kotlin's "access$run" and "run$default", PHP's "App\{closure}"
    const std::string_view before = function.substr(0, begin);
    const bool made_up = (before.ends_with('>') && part.size() == 1) ||
                         (part == "access" && ByteAt(function, end) == '$') ||
                         (part == "default" && before.ends_with('$')) ||
                         function.substr(end).starts_with("\\{closure");
    if (!part.empty() && template_depth <= 0 && !made_up && !IsGeneratedPart(part)) append(part);
    if (native && end > 0)
      template_depth += (ByteAt(function, end) == '<') - (ByteAt(function, end) == '>');
  }
  // An anonymous JavaScript function is known by its file, unless a bundler's hash may hide that.
  const std::string_view base = Before(LastSegment(frame.file), ".");
  const bool hashed = HasDigit(base) || std::ranges::any_of(Behind(base, "-"), IsUpper);
  if (name.empty() && frame.file.ends_with(":0:0") && !hashed) name = file_stem();
  return name;
}

FrameList::FrameList(std::vector<std::string> entries) : entries_(std::move(entries)) {
  std::ranges::sort(entries_);
}

const FrameList& FrameList::Frameworks() {
  static const FrameList frameworks = [] {
    const std::vector<std::string_view> words = SplitWordList(FrameworkFramesFile());
    return FrameList({words.begin(), words.end()});
  }();
  return frameworks;
}

bool FrameList::Has(const StackFrame& frame) const {
  const auto starting_with = [this](char first) {
    return ItemsWithKey(entries_, static_cast<unsigned char>(first), [](const std::string& entry) {
      return static_cast<unsigned char>(entry[0]);
    });
  };
  // Scripts name their functions freely, so only their files tell whose they are.
  const bool script =
      frame.outermost_first || frame.file.ends_with(":0:0") || frame.file.ends_with(".rb");
  const std::string_view function = frame.function.substr(frame.function.starts_with('<') ? 1 : 0);
  for (const std::string& entry : starting_with(ByteAt(function, 0))) {
    if (script || !function.starts_with(entry)) continue;
    const char next = ByteAt(function, entry.size());
    if (!IsAlnum(entry.back()) || (!IsAlnum(next) && next != '_')) return true;
  }
  if (frame.file.empty()) return false;
  std::string file = "/";
  file += frame.file;
  std::ranges::replace(file, '\\', '/');
  return std::ranges::any_of(starting_with('/'),
                             [&file](const std::string& entry) { return file.contains(entry); });
}

}  // namespace errsift

#include "core/layout/trace.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/base/text.h"
#include "core/layout/scan.h"

namespace errsift {
namespace {

constexpr size_t kTroubleReach = 512;

bool StartsWithAny(std::string_view line, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return line.starts_with(prefix); });
}

// One space is too little: a right-aligned level has it.
bool IsIndented(std::string_view line) {
  return !line.empty() &&
         (line[0] == '\t' || (line[0] == ' ' && line.size() > 1 && scan::IsBlank(line[1])));
}

// "java.io.IOException: closed", "KeyError: 'id'", "Error [ERR_X]: ..." or "KeyboardInterrupt".
bool NamesException(std::string_view line) {
  const auto in_name = [](char c) { return scan::IsAlnum(c) || c == '.' || c == '_' || c == '$'; };
  const std::string_view name(line.begin(), std::ranges::find_if_not(line, in_name));
  const std::string_view rest = line.substr(name.size());
  if (!rest.empty() && !StartsWithAny(rest, {":", " [", " (0x"})) return false;
  return std::ranges::any_of(name, scan::IsUpper) && std::ranges::any_of(name, scan::IsLower);
}

bool IsAtFrame(std::string_view text) {
  return text.starts_with("at ") && text.size() > 3 &&
         (text.ends_with(')') || text.ends_with(']') || scan::IsDigit(text.back())) &&
         text.find_first_of("./") != std::string_view::npos;
}

bool IsNumberedFrame(std::string_view text) {
  return text.size() > 3 && text[0] == '#' && scan::IsDigit(text[1]) &&
         (text.contains("0x") || text.contains("): ") || text.contains("{main}") ||
          text.contains("]: "));
}

// The last line of a trace in which the exception comes first, as in Java and JavaScript.
bool EndsTopDownTrace(std::string_view line) {
  return StartsWithAny(scan::TrimLeft(line), {"at ", "... ", "from ", "/"});
}

bool MayBeGoFunction(std::string_view line) {
  const std::string_view name = line.substr(0, line.find('('));
  return !name.contains(' ') && (name.contains('.') || name == "panic");
}

// Whether an exception's first line, or a traceback's, explains the line before it.
bool ExplainsPrevious(const LineContext& context) {
  return context.previous_is_header || context.previous.ends_with(':');
}

// The lines that runtimes print between frames, and frames that have lost their indentation.
struct TraceLine {
  std::string_view start;  // at least kKeyBytes
  bool (*also)(std::string_view line, const LineContext& context) = nullptr;
};

constexpr auto kAfterIndented = [](std::string_view, const LineContext& context) {
  return IsIndented(context.previous);
};

constexpr TraceLine kTraceLines[] = {
    {"at ",
     [](std::string_view line, const LineContext&) {
       return IsAtFrame(line) && !line.substr(3, line.find('(') - 3).contains(' ');
     }},
    {"Caused by:"},
    {"Suppressed: "},
    {"Traceback (most recent call last)",
     [](std::string_view, const LineContext& context) { return ExplainsPrevious(context); }},
    {"During handling of the above exception"},
    {"The above exception was"},
    {" ---> "},
    {"--- End of "},
    {"Stack trace:"},
    {"Node.js v"},
    {"goroutine ", [](std::string_view line, const LineContext&) { return line.ends_with("]:"); }},
    {"[signal SIG"},
    {"created by ", kAfterIndented},
    {"exit status ", kAfterIndented},
    {"stack backtrace:"},
    {"note: run with `RUST_BACKTRACE"},
    {"note: ", kAfterIndented},
    {"*** Check failure stack"},
    {"PC: @"},
    {"*** SIG", [](std::string_view, const LineContext& context) {
       return context.previous.starts_with("PC: @");
     }}};

// A filter on a line's first bytes, which keeps plain lines away from the list.
constexpr size_t kKeyBytes = 3;
constexpr size_t TraceKey(std::string_view line) {
  const auto byte = [&](size_t at) {
    return static_cast<uint32_t>(static_cast<uint8_t>(line[at]));
  };
  return (byte(0) | byte(1) << 8 | byte(2) << 16) * 0x9E3779B1U >> 22;
}
constexpr auto kTraceKeys = [] {
  std::array<bool, 1024> keys{};
  for (const TraceLine& known : kTraceLines) keys[TraceKey(known.start)] = true;
  return keys;
}();

}  // namespace

bool IsStackFrame(std::string_view line) {
  const std::string_view text = scan::TrimLeft(line);
  return IsAtFrame(text) || IsNumberedFrame(text) || text.starts_with("File \"") ||
         (text.starts_with("... ") && (text.ends_with(" more") || text.ends_with(" omitted")));
}

bool ContinuesRecord(std::string_view line, const LineContext& context) {
  const std::string_view previous = context.previous;
  if (!scan::IsLetter(line[0])) {
    if (IsIndented(line) || line[0] == '}' || line[0] == ']' || line[0] == ')') return true;
    if (line == "{") return ExplainsPrevious(context) || previous.ends_with('=');
    if (IsStackFrame(line)) return true;
  }
  if (line.size() >= kKeyBytes && kTraceKeys[TraceKey(line)]) {
    for (const TraceLine& known : kTraceLines) {
      if (line.starts_with(known.start)) return known.also == nullptr || known.also(line, context);
    }
  }
  if (context.next.starts_with('\t') && context.next.contains(".go:") && MayBeGoFunction(line)) {
    return true;
  }
  if (IsIndented(previous)) return !EndsTopDownTrace(previous) && NamesException(line);
  return ExplainsPrevious(context) && StartsWithException(line);
}

bool StartsWithException(std::string_view line) {
  const std::string_view name = line.substr(0, line.find_first_of(": \n"));
  return name != "Error" && (name.ends_with("Error") || name.ends_with("Exception")) &&
         NamesException(line.substr(0, line.find('\n')));
}

bool ContinuesCarriedTrace(std::string_view line, std::string_view previous) {
  if (line.empty()) return false;
  if (IsIndented(line)) {
    return IsStackFrame(line) || scan::TrimLeft(previous).starts_with("File \"") ||
           (IsIndented(previous) && line.find_first_not_of(" ^~") == std::string_view::npos);
  }
  if (StartsWithAny(line, {"Caused by: ", "Traceback (most", "During handling of the above"})) {
    return true;
  }
  if (!NamesException(line)) return false;
  const bool dotted = line.substr(0, line.find(':')).contains('.');
  return IsIndented(previous)
             ? !EndsTopDownTrace(previous) && (dotted || StartsWithException(line))
             : dotted && StartsWithException(line) && !StartsWithException(previous);
}

bool DependsOnNextLine(std::string_view line) { return MayBeGoFunction(line); }

bool StartsCrash(std::string_view line) {
  return StartsWithAny(line,
                       {"panic: ", "fatal error: ", "Exception in thread ", "Unhandled exception",
                        "terminate called ", "Segmentation fault", "*** Aborted at "}) ||
         (line.starts_with("thread '") && line.contains("' panicked at "));
}

bool MentionsTrouble(std::string_view line) {
  static constexpr std::string_view kTrouble[] = {
      "error",   "exception", "traceback", "fail",        "fatal",     "panic",   "warn",
      "cannot",  "can't",     "could not", "couldn't",    "unable",    "refused", "denied",
      "timeout", "timed out", "killed",    "abort",       "crash",     "invalid", "not found",
      "no such", "missing",   "out of ",   "unavailable", "violation", " fault",  " full",
      "corrupt", "broke",     " lost",     "unexpected",  "exceeded",  "no space"};
  std::string lower(line.substr(0, kTroubleReach));
  for (char& c : lower) c = scan::IsUpper(c) ? static_cast<char>(c | 0x20) : c;
  return std::ranges::any_of(kTrouble, [&](auto word) { return lower.contains(word); });
}

bool IsViewerNote(std::string_view line) {
  return (line.starts_with("-- ") && line.ends_with(" --")) ||
         (line.starts_with("==> ") && line.ends_with(" <==")) ||
         StartsWithAny(line, {"Attaching to ", "Defaulted container \""});
}

bool IsHeading(std::string_view line) {
  if (IsStackFrame(line.substr(0, line.find('\n')))) return false;
  if (StartsWithAny(line, {"#", "==", "--"})) return true;
  return !MentionsTrouble(absl::StrReplaceAll(
      absl::AsciiStrToLower(ToAbsl(line.substr(0, kTroubleReach))),
      {{"error log", ""}, {"error report", ""}, {"errors", ""}, {"warnings", ""}}));
}

}  // namespace errsift

#include "core/layout/trace.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "core/layout/scan.h"

namespace errsift {
namespace {

using scan::Contains;

bool StartsWithAny(std::string_view line, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return line.starts_with(prefix); });
}

// One space is too little: a right-aligned level has it.
bool IsIndented(std::string_view line) {
  return line.starts_with('\t') || line.starts_with("  ") || line.starts_with(" \t");
}

bool IsTracebackTitle(std::string_view line) {
  return line.starts_with("Traceback (most recent call last)");
}

bool IsChainSentence(std::string_view line) {
  return StartsWithAny(line, {"During handling of the above exception", "The above exception was"});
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
         (Contains(text, "0x") || Contains(text, "): ") || Contains(text, "{main}") ||
          Contains(text, "]: "));
}

// The last line of a trace in which the exception comes first, as in Java and JavaScript.
bool EndsTopDownTrace(std::string_view line) {
  return StartsWithAny(scan::TrimLeft(line), {"at ", "... ", "from ", "/"});
}

bool MayBeGoFunction(std::string_view line) {
  const std::string_view name = line.substr(0, line.find('('));
  return !Contains(name, " ") && (Contains(name, ".") || name == "panic");
}

// Whether an exception's first line, or a traceback's, explains the line before it.
bool ExplainsPrevious(const LineContext& context) {
  return context.previous_is_header || context.previous.ends_with(':');
}

}  // namespace

bool IsStackFrame(std::string_view line) {
  const std::string_view text = scan::TrimLeft(line);
  return IsAtFrame(text) || IsNumberedFrame(text) || text.starts_with("File \"") ||
         (text.starts_with("... ") && (text.ends_with(" more") || text.ends_with(" omitted")));
}

bool ContinuesRecord(std::string_view line, const LineContext& context) {
  const std::string_view previous = context.previous;
  switch (line[0]) {
    case '\t':
    case ' ':
      if (IsIndented(line) || line.starts_with(" ---> ") || IsStackFrame(line)) return true;
      break;
    case 'a':
      if (IsAtFrame(line) && !Contains(line.substr(3, line.find('(') - 3), " ")) return true;
      break;
    case '#':
    case '.':
      if (IsStackFrame(line)) return true;
      break;
    case '}':
    case ']':
    case ')':
      return true;
    case '{':
      return line == "{" && (ExplainsPrevious(context) || previous.ends_with('='));
    case 'C':
    case 'D':
    case 'N':
    case 'P':
    case 'S':
    case 'T':
      if (IsTracebackTitle(line)) return ExplainsPrevious(context);
      if (IsChainSentence(line) ||
          StartsWithAny(line,
                        {"Caused by:", "Suppressed: ", "Stack trace:", "Node.js v", "PC: @"})) {
        return true;
      }
      break;
    case 'c':
    case 'e':
    case 'g':
    case 'n':
    case 's':
    case '[':
    case '-':
    case '*':
      if (line.starts_with("goroutine ") && line.ends_with("]:")) return true;
      if (line.starts_with("exit status ")) return previous.starts_with('\t');
      if (line.starts_with("*** SIG")) return previous.starts_with("PC: @");
      if (StartsWithAny(line, {"created by ", "note: "})) {
        return IsIndented(previous) || Contains(line, "RUST_BACKTRACE");
      }
      if (StartsWithAny(line, {"stack backtrace:", "[signal SIG", "--- End of ",
                               "*** Check failure stack"})) {
        return true;
      }
      break;
    default:
      break;
  }
  if (context.next.starts_with('\t') && Contains(context.next, ".go:") && MayBeGoFunction(line)) {
    return true;
  }
  if (IsIndented(previous)) return !EndsTopDownTrace(previous) && NamesException(line);
  return ExplainsPrevious(context) && NamesException(line);
}

bool DependsOnNextLine(std::string_view line) { return MayBeGoFunction(line); }

bool StartsCrash(std::string_view line) {
  return StartsWithAny(line,
                       {"panic: ", "fatal error: ", "Exception in thread ", "Unhandled exception",
                        "terminate called ", "Segmentation fault", "*** Aborted at "}) ||
         (line.starts_with("thread '") && Contains(line, "' panicked at "));
}

bool MentionsTrouble(std::string_view line) {
  static constexpr std::string_view kTrouble[] = {
      "error",   "exception", "traceback", "fail",        "fatal",     "panic",   "warn",
      "cannot",  "can't",     "could not", "couldn't",    "unable",    "refused", "denied",
      "timeout", "timed out", "killed",    "abort",       "crash",     "invalid", "not found",
      "no such", "missing",   "out of ",   "unavailable", "violation", " fault",  " full",
      "corrupt", "broke",     " lost",     "unexpected",  "exceeded",  "no space"};
  std::string lower(line.substr(0, 512));
  for (char& c : lower) c = scan::IsUpper(c) ? static_cast<char>(c | 0x20) : c;
  return std::ranges::any_of(kTrouble, [&](auto word) { return Contains(lower, word); });
}

}  // namespace errsift

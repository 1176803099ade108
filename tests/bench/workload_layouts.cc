#include "tests/bench/workload_layouts.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "core/base/text.h"

namespace errsift {
namespace {

// "2026-03-01 10:00:00.123", with the given separators. It lasts until the thread's next call.
absl::string_view Stamp(const WorkloadEvent& event, char before_time, char before_millis = '.') {
  thread_local int64_t second = -1;
  thread_local std::string text;
  if (second != event.time_ms / 1000) {
    second = event.time_ms / 1000;
    text = absl::FormatTime("%Y-%m-%d %H:%M:%S.000", absl::FromUnixSeconds(second),
                            absl::UTCTimeZone());
  }
  text[10] = before_time;
  text[19] = before_millis;
  int64_t rest = event.time_ms;
  for (size_t at = 22; at > 19; --at, rest /= 10) text[at] = static_cast<char>('0' + rest % 10);
  return text;
}

absl::string_view LevelWord(const WorkloadEvent& event) { return ToAbsl(LevelName(event.level)); }

absl::string_view ShortLevelWord(const WorkloadEvent& event) {
  return event.level == Level::kWarning ? "WARN" : LevelWord(event);
}

void WriteBracket(const WorkloadEvent& event, std::string& out) {
  absl::StrAppend(&out, "[", LevelWord(event), "][", Stamp(event, ' '), "][", ToAbsl(event.service),
                  "] ");
  out.append(event.message).push_back('\n');
}

void WritePlain(const WorkloadEvent& event, std::string& out) {
  out.append(event.message).push_back('\n');
}

void WriteLog4j(const WorkloadEvent& event, std::string& out) {
  absl::StrAppend(&out, Stamp(event, ' ', ','), " ", ShortLevelWord(event), " [worker-",
                  event.time_ms % 16, "] com.example.", ToAbsl(event.service), ".Service - ",
                  ToAbsl(event.message), "\n");
}

void WriteJson(const WorkloadEvent& event, std::string& out) {
  absl::StrAppend(&out, R"({"time":")", Stamp(event, 'T'), R"(Z","level":")", ShortLevelWord(event),
                  R"(","service":")", ToAbsl(event.service), R"(","message":)");
  AppendWorkloadQuoted(event.message, out);
  out.append("}\n");
}

void WriteLogfmt(const WorkloadEvent& event, std::string& out) {
  absl::StrAppend(&out, "time=", Stamp(event, 'T'), "Z level=", ShortLevelWord(event),
                  " service=", ToAbsl(event.service), " msg=");
  AppendWorkloadQuoted(event.message, out);
  out.push_back('\n');
}

// Calls `write` with each line that a container's log4j would print.
template <typename Write>
void ForEachPrintedLine(const WorkloadEvent& event, Write write) {
  std::string printed;
  WriteLog4j(event, printed);
  for (const absl::string_view line : absl::StrSplit(printed, '\n', absl::SkipEmpty())) write(line);
}

void WriteCri(const WorkloadEvent& event, std::string& out) {
  ForEachPrintedLine(event, [&](absl::string_view line) {
    absl::StrAppend(&out, Stamp(event, 'T'), "000000Z stderr F ", line, "\n");
  });
}

void WriteDocker(const WorkloadEvent& event, std::string& out) {
  ForEachPrintedLine(event, [&](absl::string_view line) {
    out.append(R"({"log":)");
    AppendWorkloadQuoted(absl::StrCat(line, "\n"), out);
    absl::StrAppend(&out, R"(,"stream":"stderr","time":")", Stamp(event, 'T'), "000000Z\"}\n");
  });
}

void WriteSyslog(const WorkloadEvent& event, std::string& out) {
  constexpr int kLocal0 = 16 * 8;
  const int severity = event.level == Level::kWarning ? 4 : (event.level == Level::kError ? 3 : 2);
  absl::StrAppend(&out, "<", kLocal0 + severity, ">1 ", Stamp(event, 'T'), "Z node7 ",
                  ToAbsl(event.service), " 4242 - - ",
                  absl::StrReplaceAll(ToAbsl(event.message), {{"\n", "#012"}}), "\n");
}

void WriteKlog(const WorkloadEvent& event, std::string& out) {
  const absl::string_view stamp = Stamp(event, ' ');
  absl::StrAppend(&out, LevelWord(event).substr(0, 1), stamp.substr(5, 2), stamp.substr(8),
                  "000    4242 ", ToAbsl(event.service), ".go:118] ", ToAbsl(event.message), "\n");
}

void WriteCsv(const WorkloadEvent& event, std::string& out) {
  absl::StrAppend(&out, Stamp(event, 'T'), "Z,", LevelWord(event), ",", ToAbsl(event.service),
                  ",\"", absl::StrReplaceAll(ToAbsl(event.message), {{"\"", "\"\""}}), "\"\n");
}

}  // namespace

void AppendWorkloadQuoted(std::string_view text, std::string& out) {
  const size_t start = out.size();
  out.resize(start + 2 * text.size() + 2);
  char* at = &out[start];
  *at++ = '"';
  for (const char c : text) {
    // The workload holds no other byte that JSON escapes.
    if (c == '"' || c == '\\' || c == '\n' || c == '\t') *at++ = '\\';
    *at++ = c == '\n' ? 'n' : (c == '\t' ? 't' : c);
  }
  *at++ = '"';
  out.resize(at - out.data());
}

absl::StatusOr<WorkloadLayout> FindWorkloadLayout(std::string_view name) {
  const std::map<std::string_view, WorkloadLayout> layouts = {
      {"bracket", WriteBracket}, {"plain", WritePlain},   {"log4j", WriteLog4j},
      {"json", WriteJson},       {"logfmt", WriteLogfmt}, {"cri", WriteCri},
      {"docker", WriteDocker},   {"syslog", WriteSyslog}, {"klog", WriteKlog},
      {"csv", WriteCsv}};
  if (const auto found = layouts.find(name); found != layouts.end()) return found->second;
  std::string problem = absl::StrCat("unknown layout '", ToAbsl(name), "'; the layouts are");
  for (const auto& layout : layouts) absl::StrAppend(&problem, " ", ToAbsl(layout.first));
  return absl::InvalidArgumentError(problem);
}

}  // namespace errsift

#include "client/cli/category_badges.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "client/cli/output.h"
#include "server/categories/marks.h"

namespace errsift {
namespace {

std::string StateName(v1::TriageState state) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::TriageState_Name(state), "TRIAGE_STATE_"));
}

std::string FormatState(const v1::Triage& triage, absl::TimeZone zone) {
  if (triage.state() == v1::TRIAGE_STATE_UNSPECIFIED) return "open";
  const bool regressed = triage.state() == v1::TRIAGE_STATE_REGRESSED;
  std::string text = absl::StrCat(StateName(triage.state()), regressed ? "; it was resolved" : "",
                                  " on ", FormatTime(triage.state_time(), zone));
  const v1::Mute& mute = triage.mute();
  if (mute.has_end_time()) absl::StrAppend(&text, ", until ", FormatTime(mute.end_time(), zone));
  if (mute.records_per_minute() > 0) {
    absl::StrAppend(&text, mute.has_end_time() ? " or" : ",", " until a minute has ",
                    FormatCountOf(mute.records_per_minute(), "record"));
  }
  return text;
}

}  // namespace

std::string FormatChange(const v1::Change& change) {
  std::string text = ChangeKindName(change.kind());
  if (!change.code().empty()) absl::StrAppend(&text, " code ", change.code());
  if (!change.service().empty()) absl::StrAppend(&text, " in ", change.service());
  return Printable(text);
}

std::string FormatTitle(const v1::Category& category) {
  const v1::Triage& triage = category.triage();
  const bool plain = triage.state() == v1::TRIAGE_STATE_UNSPECIFIED ||
                     category.change().kind() == v1::CHANGE_KIND_REGRESSED;
  return absl::StrCat(plain ? "" : "[" + StateName(triage.state()) + "] ",
                      Printable(triage.name().empty() ? category.template_() : triage.name()));
}

std::string FormatStanding(const v1::Category& category, absl::TimeZone zone) {
  std::string lines;
  const auto add = [&lines](const char* label, const std::string& value) {
    if (value.empty()) return;
    absl::StrAppendFormat(&lines, "%-8s%s\n", label, PrintableLines(value, "        "));
  };
  if (const v1::Change& change = category.change(); category.has_change()) {
    add("Change", absl::StrCat(FormatChange(change), ": ", FormatCountOf(change.count(), "record"),
                               " for ", FormatCount(std::llround(change.expected_count())),
                               " expected, ", FormatWindow(change.window(), zone)));
  }
  if (!category.first_release().empty()) add("Since", "release " + category.first_release());
  const v1::Triage& triage = category.triage();
  if (category.has_triage()) add("State", FormatState(triage, zone));
  add("Name", triage.name());
  add("Owner", triage.owner());
  add("Note", triage.note());
  if (triage.merged()) add("Merged", "by hand; `errsift triage --unmerge` undoes it");
  return lines;
}

}  // namespace errsift

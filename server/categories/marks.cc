#include "server/categories/marks.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "server/categories/window.h"

namespace errsift {

Findings MarkChanges(const TriagedView& view, const std::vector<bool>& passing,
                     const WindowQuestion& question) {
  Findings findings = JudgeWindow(*view.logs().table, *view.logs().catalog, passing, question);
  AddRegressions(view, question.window, passing, findings);
  return findings;
}

void AddRegressions(const TriagedView& view, MinuteSpan span, const std::vector<bool>& passing,
                    Findings& findings) {
  const auto category = [](const Finding& finding) { return finding.subject.category; };
  std::vector<Finding> all;
  std::ranges::set_union(view.Regressions(span, passing), findings.changes, std::back_inserter(all),
                         {}, category, category);
  findings.changes = std::move(all);
}

v1::Filter WithoutReleases(v1::Filter filter) {
  filter.clear_releases();
  return filter;
}

std::string ChangeKindName(v1::ChangeKind kind) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::ChangeKind_Name(kind), "CHANGE_KIND_"));
}

v1::Change ToApiChange(const TableSnapshot& table, const Finding& finding) {
  const Subject& subject = finding.subject;
  v1::Change change;
  change.set_kind(static_cast<v1::ChangeKind>(finding.kind));
  if (subject.service != kAnyName) change.set_service(table.services[subject.service]);
  if (subject.code != kAnyName) change.set_code(table.codes[subject.code]);
  *change.mutable_window() = ToApiWindow(finding.span);
  change.set_count(finding.count);
  change.set_expected_count(finding.expected);
  change.set_score(finding.score);
  return change;
}

}  // namespace errsift

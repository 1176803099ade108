// How the categories of a window differ from the tenant's history, in the API's terms.
#pragma once

#include <string>
#include <vector>

#include "core/change/judge.h"
#include "errsift/v1/categories.pb.h"
#include "server/triage/triaged_view.h"

namespace errsift {

// JudgeWindow, and the regressions. `passing` is by series.
Findings MarkChanges(const TriagedView& view, const std::vector<bool>& passing,
                     const WindowQuestion& question);

// A regression takes the place of whatever else was found in its category.
void AddRegressions(const TriagedView& view, MinuteSpan span, const std::vector<bool>& passing,
                    Findings& findings);

// What a window is judged by. Every rollout would look like a change within one release.
v1::Filter WithoutReleases(v1::Filter filter);

// In lower case, such as "new".
std::string ChangeKindName(v1::ChangeKind kind);

v1::Change ToApiChange(const TableSnapshot& table, const Finding& finding);

}  // namespace errsift

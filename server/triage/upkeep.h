// Keeps triage from depending on what the table is going to forget.
#pragma once

#include "server/triage/triaged_view.h"

namespace errsift {

// Adds to each decision the templates that have joined its categories, and notes the verdicts that
// are overtaken. Once the book is half full, it also drops decisions whose templates have expired.
store::v1::TriageEntry PlanTriageUpkeep(const TriagedView& view);

}  // namespace errsift

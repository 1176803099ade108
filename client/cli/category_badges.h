// A category's change and triage in words. All results are printable.
#pragma once

#include <string>

#include "absl/time/time.h"
#include "errsift/v1/categories.pb.h"

namespace errsift {

// Such as "new", "spiking in checkout" or "new code 503".
std::string FormatChange(const v1::Change& change);

// Its name, or else its template, after a badge if it is resolved, muted or regressed.
std::string FormatTitle(const v1::Category& category);

// A line for each of its change, first release, state, name, owner and note that it has.
std::string FormatStanding(const v1::Category& category, absl::TimeZone zone);

}  // namespace errsift

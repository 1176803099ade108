// Shows root causes to people: their chains as a tree from the entry, then each one's evidence.
#pragma once

#include <string>

#include "absl/time/time.h"
#include "errsift/v1/rootcause.pb.h"

namespace errsift {

std::string FormatRootCauses(const v1::LocateRootCauseResponse& reply, absl::TimeZone zone);

}  // namespace errsift

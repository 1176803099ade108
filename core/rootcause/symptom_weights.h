// How much each symptom matters: the harm that it does to the entry, as far as the entry's own
// metrics and their timing bear that out.
#pragma once

#include <vector>

#include "core/rootcause/symptom_set.h"

namespace errsift {

// By symptom. Each is above 0.
std::vector<double> WeighSymptoms(const SymptomSet& findings);

}  // namespace errsift

// The paper profile: MicroHECL (Liu et al., ICSE-SEIP 2021, arXiv 2103.01782). It follows each type
// of anomaly from the entry against the way it spreads, and ranks the ends of those chains.
#pragma once

#include <cstddef>
#include <span>

#include "core/rootcause/call_store.h"
#include "core/rootcause/verdict.h"

namespace errsift {

// Fills in the candidates of a verdict that has its entry and frame. Error categories are shown
// with them, but play no part in the method.
void WalkAsPublished(const CallStore& store, std::span<const ServiceErrors> errors, size_t limit,
                     Verdict& verdict);

}  // namespace errsift

// Error categories that are new at a service, or grow faster than its traffic.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/rootcause/entry_health.h"
#include "core/rootcause/symptom.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {

// Appends those of every service downstream.
void FindLogSymptoms(const WalkedGraph& graph, const EntryHealth& entry,
                     std::span<const ServiceErrors> errors, std::vector<Symptom>& symptoms);

// A service's clearly new or growing error categories, for a verdict that does not rest on them.
std::vector<CategoryEvidence> GrowingCategories(const std::string& service,
                                                std::span<const ServiceErrors> errors);

}  // namespace errsift

// Surges and lulls in the traffic into the entry, each followed up to the caller where it begins.
#pragma once

#include <vector>

#include "core/rootcause/entry_health.h"
#include "core/rootcause/symptom.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {

// Appends those of one kind, kSurge or kLull. It reads the graph upstream as far as they lead.
void FindTrafficSymptoms(WalkedGraph& graph, const EntryHealth& entry, SymptomKind kind,
                         std::vector<Symptom>& symptoms);

}  // namespace errsift

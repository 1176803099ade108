// The symptoms that show in a service's calls: its own delay and failures, and calls that it no
// longer makes or makes more often.
#pragma once

#include <vector>

#include "core/rootcause/entry_health.h"
#include "core/rootcause/symptom.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {

// Appends those of every service downstream.
void FindCallSymptoms(const WalkedGraph& graph, const EntryHealth& entry,
                      std::vector<Symptom>& symptoms);

}  // namespace errsift

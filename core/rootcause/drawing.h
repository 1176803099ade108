// Picks the part of the call graph that is worth showing with a verdict.
#pragma once

#include "core/rootcause/call_store.h"
#include "core/rootcause/verdict.h"

namespace errsift {

// Fills `verdict.edges`: those of the candidates' chains, then the others nearest the entry.
void DrawCallGraph(const CallStore& store, Verdict& verdict);

}  // namespace errsift

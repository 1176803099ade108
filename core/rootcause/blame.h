// The default profile. It weighs each service's own symptoms by the harm that they do to the entry,
// and hands a symptom on to another service where that one explains it better.
#pragma once

#include <cstddef>
#include <span>

#include "core/rootcause/call_store.h"
#include "core/rootcause/verdict.h"

namespace errsift {

// Fills in the candidates of a verdict that has its entry and frame.
void AssignBlame(const CallStore& store, std::span<const ServiceErrors> errors, size_t limit,
                 Verdict& verdict);

}  // namespace errsift

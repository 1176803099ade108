// Moves most of a symptom's weight to another service where that one explains it better.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "core/rootcause/symptom_set.h"

namespace errsift {

// A part of a symptom's weight, held against a service.
struct Claim {
  size_t symptom;
  double weight;
};

// By service.
using Claims = std::map<int, std::vector<Claim>>;

// `weights` is by symptom.
Claims HandOverSymptoms(const SymptomSet& findings, std::vector<double> weights);

}  // namespace errsift

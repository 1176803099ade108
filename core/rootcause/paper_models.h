// MicroHECL's two trained detectors, from config/rootcause-models.txt. The file is read on first
// use, so a program that never asks for the paper profile pays nothing. Safe on any thread.
#pragma once

#include "core/rootcause/paper_features.h"

namespace errsift {

// By a one-class SVM.
bool IsLatencyAnomaly(const LatencyFeatures& features);

// By a random forest.
bool IsErrorAnomaly(const ErrorFeatures& features);

}  // namespace errsift

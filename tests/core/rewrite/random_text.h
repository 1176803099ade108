// Seeded texts for property tests, glued from the fragments that matter to the code under test.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace errsift {

inline std::string RandomText(std::mt19937& random, const std::vector<std::string>& fragments,
                              size_t most) {
  std::string text;
  for (size_t left = random() % (most + 1); left > 0; --left) {
    text += fragments[random() % fragments.size()];
  }
  return text;
}

}  // namespace errsift

// Replaces the values in one line by "<*>", keeping its words and punctuation.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/extract/pieces.h"

namespace errsift {

// For one thread.
class LineMasker {
 public:
  // If given, `fired` collects the names of the rules that masked something.
  explicit LineMasker(std::set<std::string_view>* fired = nullptr) : fired_(fired) {}

  // Appends to `out`. The line must be valid UTF-8.
  void Mask(std::string_view line, std::string& out);

 private:
  void MaskPieces(size_t begin, size_t end, std::string_view rule);
  void MaskFieldsAndWords();
  size_t MaskField(const KeyValue& field);
  size_t FindPhraseEnd(const KeyValue& field) const;
  void MaskNeighbours();
  void Collapse();

  std::set<std::string_view>* fired_;
  std::vector<Piece> pieces_;
  std::vector<Piece> kept_;
};

}  // namespace errsift

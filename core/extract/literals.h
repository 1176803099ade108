// Finds the values that span several pieces of a line: SQL literals, lists and addresses.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "core/extract/pieces.h"

namespace errsift {

// Is given the pieces from `begin` up to `end`, and what they are. It may change their kinds.
using LiteralVisitor = absl::FunctionRef<void(size_t begin, size_t end, std::string_view rule)>;

void FindLiterals(std::span<const Piece> pieces, LiteralVisitor visit);

}  // namespace errsift

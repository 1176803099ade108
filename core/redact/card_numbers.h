// Finds payment card numbers, and tells them from ids and timestamps of the same length.
#pragma once

#include <string_view>
#include <vector>

#include "core/redact/span.h"

namespace errsift {

// A card number passes the Luhn check, as does every tenth id. So it must also either follow a
// word such as "card", or have an issuer's prefix and length and not follow a key such as "id".
void FindCardNumbers(std::string_view text, std::vector<SecretSpan>& spans);

}  // namespace errsift

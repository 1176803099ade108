// Copies a tenant between stores, for backups and imports.
#pragma once

#include <string>

#include "server/journal/store.h"

namespace errsift {

// The source may be written meanwhile. The copy is checked as it is read, holds all that was
// acknowledged before the call, and appears whole or not at all. One copy at a time per target.
absl::Status CopyTenant(LogStore& source, const std::string& tenant, LogStore& target);

}  // namespace errsift

// A PostgreSQL cluster as a Database, through a small pool of connections to its primary.
#pragma once

#include <memory>
#include <string>

#include "server/journal/database.h"

namespace errsift {

// Makes the tables if they are absent, and refuses those of a newer version.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgresDatabase(const std::string& url);

}  // namespace errsift

// A data folder as a Database. Callers queue, and the first in line commits for all of them, so
// that tenants share their waits for the disk.
#pragma once

#include <memory>

#include "server/journal/data_folder.h"
#include "server/journal/database.h"

namespace errsift {

std::unique_ptr<Database> NewEmbeddedDatabase(std::unique_ptr<DataFolder> folder);

}  // namespace errsift

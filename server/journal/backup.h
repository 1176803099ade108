// Builds an embedded store file from running stores.
#pragma once

#include <map>
#include <string>

#include "server/journal/journal.h"
#include "server/journal/store.h"

namespace errsift {

// `tenants` says where each one lives. The file is built in `scratch_folder`, under no name, so
// that not even a crash leaves text behind.
absl::Status WriteBackup(const std::map<std::string, LogStore*>& tenants,
                         const std::string& scratch_folder, Journal::PieceWriter write);

}  // namespace errsift

// The tables, the same on SQLite and PostgreSQL. docs/durability.md describes each column.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "server/journal/database.h"

namespace errsift {

// Makes the tables of an empty store, leaving any that exist.
std::vector<SqlStatement> JournalSchema(bool postgres);

// Reads the stored format version, which CheckJournalVersion judges.
inline constexpr std::string_view kReadJournalVersion = "SELECT version FROM errsift_store";
absl::Status CheckJournalVersion(const SqlRows& rows);

// A random positive number. Tenants, blocks, snapshots and nodes are told apart by these.
int64_t NewJournalId();

}  // namespace errsift

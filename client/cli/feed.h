// Gets log files counted: into the session's own service with no copy, or into its server.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/session.h"
#include "client/input/input.h"
#include "errsift/v1/logs.pb.h"

namespace errsift {

struct FeedOptions {
  std::string tenant;                          // empty: the session's
  std::string service, release;                // of records that name none
  bool all_samples = false;                    // in this process; a server decides for itself
  bool quiet = false;                          // no summary on standard error
  absl::Duration patience = absl::Minutes(5);  // with a server that was reached and has gone
};

absl::Status FeedFiles(Session& session, const std::vector<std::string>& files,
                       const FeedOptions& options);

// For a query: feeds the files, or standard input, unless the session has a server to ask.
absl::Status FeedForQuery(Session& session, const std::vector<std::string>& files,
                          const FeedOptions& options = {});

InputOptions InputOptionsOf(const Session& session);

// Sends a chunk to the session's server until it is acknowledged. Any thread may call it.
absl::StatusOr<v1::IngestLogsResponse> SendChunk(Session& session, const FeedOptions& options,
                                                 const InputChunk& chunk, const BatchId& id,
                                                 int64_t default_time_ms,
                                                 const std::atomic<bool>* stop = nullptr);

// A producer id that no other run has.
std::string NewProducerId();

}  // namespace errsift

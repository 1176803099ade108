// Walks one tenant's log, checking every block, and starts over from the snapshot whenever the log
// no longer continues what was read: it was trimmed, deleted, or put back to an earlier state.
// For one thread at a time.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "server/journal/encoding.h"
#include "server/journal/store.h"

namespace errsift {

class LogReader {
 public:
  class Sink {
   public:
    virtual ~Sink() = default;

    // Replaces all that came before. With no snapshot, the log starts from nothing.
    virtual absl::Status OnSnapshot(const LogSnapshot& snapshot, std::string_view state) = 0;
    virtual absl::Status OnBlock(const LogBlock& block, const BlockContent& content) = 0;
  };

  LogReader(LogStore& store, std::string tenant, Sink& sink)
      : store_(store), tenant_(std::move(tenant)), sink_(sink) {}

  // Reads at least to where the log ended at the call. After UNAVAILABLE it may be called again.
  absl::Status ReadToEnd();

  // Reads through a block that this node has just appended, getting `head`. That needs no trip to
  // the database unless another node wrote in between.
  absl::Status ReadAppended(const LogHead& head, std::string data);

  // Makes the next read start from the snapshot.
  void Forget() { place_ = {.position = -1}; }

  const LogPlace& place() const { return place_; }

  // As last seen.
  const LogHead& head() const { return head_; }

 private:
  absl::Status Deliver(const LogBlock& block);

  LogStore& store_;
  const std::string tenant_;
  Sink& sink_;
  LogPlace place_;
  LogHead head_;
};

}  // namespace errsift

// Sends a long list as a series of replies, so that none meets gRPC's limit of 4 MiB.
#pragma once

#include <cstddef>

#include "server/api/api.h"

namespace errsift {

// `reply` holds the fields that only the first reply has, and is sent even with no items.
// `add(i, reply)` adds item i and returns it.
template <class Reply, class Add>
absl::Status SendPages(Responder& responder, Reply reply, size_t items, Add add) {
  constexpr size_t kPageBytes = 1 << 20;
  size_t bytes = reply.ByteSizeLong();
  for (size_t i = 0; i < items; ++i) {
    if (bytes >= kPageBytes) {
      responder.Send(reply);
      if (!responder.open()) return absl::UnavailableError("the call was cut short");
      reply.Clear();
      bytes = 0;
    }
    bytes += add(i, reply)->ByteSizeLong();
  }
  responder.Send(reply);
  return absl::OkStatus();
}

}  // namespace errsift

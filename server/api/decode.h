// Turns a request's bytes into its message, within the limits that hold on every transport.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/record.h"
#include "server/api/api.h"

namespace errsift {

// A full batch and its framing, before and after decompression.
inline constexpr size_t kMaxRequestBytes = kMaxBatchBytes + (size_t{4} << 20);

// The most lines, records or calls in one request. Each costs memory, however short it is.
inline constexpr size_t kMaxRequestEntries = 1'000'000;

// The most memory for a decoded request. Two bytes of a nested list can stand for a hundred.
inline constexpr size_t kMaxDecodedBytes = size_t{384} << 20;

// An empty request on an arena of its own, and RESOURCE_EXHAUSTED once that passes the limit.
std::shared_ptr<Message> NewRequest(const Message& prototype);
absl::Status CheckRequestMemory(const Message& part);

// A request's bytes, in order.
using Pieces = std::span<const std::string_view>;

// Undoes gzip or zlib. RESOURCE_EXHAUSTED as soon as the result passes kMaxRequestBytes.
absl::StatusOr<std::string> InflateRequest(Pieces compressed);

// Parses protobuf's binary form.
absl::StatusOr<std::shared_ptr<Message>> DecodeRequest(const Method& method, Pieces pieces);

}  // namespace errsift

// OTLP over HTTP, in its binary and JSON encodings.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/http/codec.h"

namespace errsift {

Codec ChooseOtlpCodec(const Method& method, const HttpRequest& request);

// OTLP's JSON is not protobuf's: ids are in hex, enums are numbers, and unknown fields are ignored.
// Faults in the encoding of text are repaired, in place. The message is of the prototype's type.
absl::StatusOr<std::shared_ptr<Message>> DecodeOtlpJson(const Message& prototype,
                                                        std::string& json);

}  // namespace errsift

// One HTTP request as one call of a method, through the dispatcher.
#pragma once

#include "server/api/dispatcher.h"
#include "server/http/codec.h"
#include "server/http/http_handler.h"

namespace errsift {

Caller CallerOf(const HttpRequest& request);

// Refuses what it can without the body. A failed `admission` is the first such refusal.
HttpDecision BeginCall(Dispatcher& dispatcher, const Method& method, Codec codec,
                       const HttpRequest& request, const absl::Status& admission);

}  // namespace errsift

// POST /v1/ingest: a body of log text as one batch of IngestLogs.
#pragma once

#include "server/http/codec.h"

namespace errsift {

// The body becomes the batch's chunk without a copy, and the query gives its other fields.
Codec ChooseIngestCodec(const Method& method, const HttpRequest& request);

}  // namespace errsift

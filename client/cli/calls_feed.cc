#include "client/cli/calls_feed.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/feed.h"
#include "core/rootcause/calls_csv.h"
#include "errsift/v1/rootcause.pb.h"

namespace errsift {
namespace {

// With the longest names, a batch of this many rows still fits in a request.
constexpr int kCallsPerBatch = 30'000;

struct CallsFile {
  std::string path;
  std::string text;
};

absl::StatusOr<std::vector<CallsFile>> LoadCallsFiles(const Session& session,
                                                      const std::vector<std::string>& paths) {
  const InputOptions input{.layout = "plain", .encoding = session.flags().encoding, .threads = 1};
  std::vector<CallsFile> files;
  for (const std::string& path : paths) {
    const size_t before = files.size();
    const auto append = [&](int /*worker*/, const InputChunk& chunk) {
      if (files.size() == before || files.back().path != chunk.path) {
        files.push_back({std::string(chunk.path)});
      }
      files.back().text.append(chunk.text);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(ForEachChunk(std::span(&path, 1), session.layouts(), input, append));
    if (files.size() == before) files.push_back({path});
  }
  return files;
}

absl::Status ForEachCallRow(const Session& session, const std::vector<CallsFile>& files,
                            absl::FunctionRef<absl::Status(const CallRow&)> sink) {
  for (const CallsFile& file : files) {
    const absl::Status status = ReadCallsCsv(file.text, file.path, session.zone(), sink);
    // The fault is the file's, not the command line's.
    if (absl::IsInvalidArgument(status)) return absl::FailedPreconditionError(status.message());
    RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

class CallSender {
 public:
  explicit CallSender(Session& session) : session_(session) {
    request_.set_tenant(session.tenant());
    request_.set_sequence(0);
    if (session.connection() != nullptr) request_.set_producer_id(NewProducerId());
  }

  absl::Status Add(const CallRow& row) {
    v1::Call& call = *request_.add_calls();
    call.mutable_time()->set_seconds(row.time_s);
    call.set_caller(std::string(row.caller));
    call.set_callee(std::string(row.callee));
    call.set_requests(row.requests);
    call.set_errors(row.errors);
    if (row.latency_ms) call.set_latency_ms(*row.latency_ms);
    if (row.business) {
      v1::BusinessPoint& point = *request_.add_business();
      *point.mutable_time() = call.time();
      point.set_service(call.callee());
      point.set_value(*row.business);
    }
    return request_.calls_size() == kCallsPerBatch ? Flush() : absl::OkStatus();
  }

  absl::Status Flush() {
    const absl::Status status = Send();
    if (!status.ok() && rows_ > 0 && session_.connection() != nullptr) {
      return {status.code(),
              absl::StrCat(status.message(), " (the first ", rows_, " rows were stored)")};
    }
    RETURN_IF_ERROR(status);
    rows_ += request_.calls_size();
    request_.clear_calls();
    request_.clear_business();
    request_.set_sequence(request_.sequence() + 1);
    return absl::OkStatus();
  }

  uint64_t rows() const { return rows_; }

 private:
  absl::Status Send() {
    Connection* const connection = session_.connection();
    if (connection == nullptr) {
      return session_.Ask<v1::IngestCallsResponse>("IngestCalls", request_).status();
    }
    v1::IngestCallsResponse reply;
    return connection->CallWithRetry(
        {.method = "IngestCalls",
         .request = &request_,
         .reply = &reply,
         .timeout = absl::Minutes(2)},
        connection->reached() ? FeedOptions().patience : absl::Seconds(2));
  }

  Session& session_;
  v1::IngestCallsRequest request_;
  uint64_t rows_ = 0;
};

}  // namespace

absl::StatusOr<uint64_t> FeedCallsFiles(Session& session, const std::vector<std::string>& files) {
  ASSIGN_OR_RETURN(const std::vector<CallsFile> loaded, LoadCallsFiles(session, files));
  if (session.connection() != nullptr) {
    RETURN_IF_ERROR(
        ForEachCallRow(session, loaded, [](const CallRow&) { return absl::OkStatus(); }));
  }
  CallSender sender(session);
  RETURN_IF_ERROR(
      ForEachCallRow(session, loaded, [&](const CallRow& row) { return sender.Add(row); }));
  RETURN_IF_ERROR(sender.Flush());
  return sender.rows();
}

}  // namespace errsift

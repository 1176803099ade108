// Copies what a program logs through glog to errsiftd, for as long as the sink lives.
// Link glog yourself. The client must outlive the sink.
#pragma once

#include <glog/logging.h>

#include <chrono>

#include "errsift/client.h"

namespace errsift {

class GlogSink final : public google::LogSink {
 public:
  explicit GlogSink(Client& client, google::LogSeverity least = google::GLOG_WARNING)
      : client_(client), least_(least) {
    google::AddLogSink(this);
  }
  ~GlogSink() override { google::RemoveLogSink(this); }

  GlogSink(const GlogSink&) = delete;
  GlogSink& operator=(const GlogSink&) = delete;

  using google::LogSink::send;
  void send(google::LogSeverity severity, const char* /*full_filename*/,
            const char* /*base_filename*/, int /*line*/, const google::LogMessageTime& /*time*/,
            const char* message, size_t size) override {
    if (severity < least_) return;
    // glog's four severities are our last four levels.
    client_.Log(static_cast<Client::Level>(static_cast<int>(Client::Level::kInfo) + severity),
                {message, size});
    // The process is about to abort, and this record says why.
    if (severity == google::GLOG_FATAL) client_.Flush(std::chrono::seconds(1));
  }

 private:
  Client& client_;
  const google::LogSeverity least_;
};

}  // namespace errsift

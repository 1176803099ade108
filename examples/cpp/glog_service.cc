// A service that logs each line of its input as an error through glog, and so to errsiftd.
// Usage: glog_service HOST:PORT
#include <errsift/client.h>
#include <errsift/glog_sink.h>

#include <iostream>
#include <string>

int main(int argc, char** argv) {
  google::InitGoogleLogging(argv[0]);
  FLAGS_logtostderr = true;

  errsift::Client::Options options;
  if (argc > 1) options.address = argv[1];
  options.service = "checkout";
  options.release = "1.4.2";
  const auto client = errsift::Client::Create(options);
  if (!client.ok()) {
    LOG(ERROR) << client.status();
    return 1;
  }
  const errsift::GlogSink sink(**client);

  LOG(INFO) << "started";  // below the sink's level
  for (std::string line; std::getline(std::cin, line);) LOG(ERROR) << line;

  (*client)->Flush(std::chrono::seconds(5));
  const errsift::Client::Stats stats = (*client)->stats();
  std::cout << stats.sent << " sent, " << stats.pending << " pending, " << stats.dropped
            << " dropped\n";
  return 0;
}

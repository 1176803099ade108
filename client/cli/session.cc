#include "client/cli/session.h"

#include <grpc/support/log.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <future>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/service/config.h"

namespace errsift {
namespace {

// A name that a server can load too: the zone's own if it has one, or else its present offset.
std::string LocalZoneName() {
  const char* const variable = std::getenv("TZ");
  std::string name = variable == nullptr ? "/etc/localtime" : variable;
  if (name.starts_with(':')) name.erase(0, 1);
  std::error_code ignored;
  if (name.starts_with('/')) name = std::filesystem::canonical(name, ignored).string();
  constexpr std::string_view kFolder = "zoneinfo/";
  if (const size_t at = name.find(kFolder); at != std::string::npos)
    name.erase(0, at + kFolder.size());
  if (ParseZone(name).ok()) return name;
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return absl::FormatTime("%Ez", absl::Now(),
                          absl::FixedTimeZone(static_cast<int>(local.tm_gmtoff)));
}

absl::StatusOr<SettingsBook> ReadBook(const SessionFlags& flags, const ConfigNode& config) {
  std::string yaml;
  if (!flags.levels.empty()) absl::StrAppend(&yaml, "levels: ", flags.levels, "\n");
  if (!flags.profile.empty()) absl::StrAppend(&yaml, "profile: ", flags.profile, "\n");
  ASSIGN_OR_RETURN(const ConfigNode overrides, ConfigNode::Parse(yaml, "the options"));
  return SettingsBook::Read(config, overrides);
}

// Hands a handler's replies straight to the command.
class InProcessResponder final : public Responder {
 public:
  InProcessResponder(Message& reply, absl::FunctionRef<absl::Status()> on_reply)
      : reply_(reply), on_reply_(on_reply) {}

  void Send(const Message& reply) override {
    if (!status_.ok()) return;
    reply_.CopyFrom(reply);
    status_ = on_reply_();
  }
  void Finish(absl::Status status) override { end_.set_value(status_.ok() ? status : status_); }
  bool open() const override { return status_.ok(); }
  size_t backlog() const override { return 0; }

  absl::Status Await() { return later_.get(); }

 private:
  Message& reply_;
  const absl::FunctionRef<absl::Status()> on_reply_;
  absl::Status status_;
  std::promise<absl::Status> end_;
  std::future<absl::Status> later_ = end_.get_future();
};

}  // namespace

Session::Session(SessionFlags flags)
    : flags_(std::move(flags)), tenant_(flags_.tenant.empty() ? "default" : flags_.tenant) {}

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const SessionFlags& flags) {
  std::unique_ptr<Session> session(new Session(flags));
  RETURN_IF_ERROR(CheckTenantName(session->tenant_));
  if (!flags.server.empty() && !(flags.levels.empty() && flags.profile.empty())) {
    return absl::InvalidArgumentError(
        "--levels and --profile act at ingest, so on a server they are the tenant's settings");
  }
  ASSIGN_OR_RETURN(const ConfigNode config, LoadConfig(flags.config));
  ASSIGN_OR_RETURN(SettingsBook book, ReadBook(flags, config));
  session->settings_ = book.For(session->tenant_);
  session->zone_name_ = flags.timezone.empty() ? LocalZoneName() : flags.timezone;
  ASSIGN_OR_RETURN(session->zone_, ParseZone(session->zone_name_));
  if (!flags.server.empty()) {
    RETURN_IF_ERROR(session->Connect());
    return session;
  }
  // The clock stands still, so that nothing expires and all records arrive together.
  const Clock clock = [now_ms = SystemClockMs()] { return now_ms; };
  session->journal_ = NewMemoryJournal(clock);
  session->service_ =
      std::make_unique<Service>(*session->journal_, clock, std::move(book), SIZE_MAX);
  return session;
}

absl::Status Session::Connect() {
  ConnectOptions options{.address = flags_.server, .tls = flags_.tls, .insecure = flags_.insecure};
  if (const char* const token = std::getenv("ERRSIFT_TOKEN")) options.token = token;
  if (!flags_.token_file.empty()) {
    ASSIGN_OR_RETURN(options.token, ReadSmallFile(flags_.token_file));
  }
  absl::StripAsciiWhitespace(&options.token);
  if (flags_.certificate_file.empty() != flags_.key_file.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  }
  const std::pair<const std::string*, std::string*> files[] = {
      {&flags_.ca_file, &options.ca},
      {&flags_.certificate_file, &options.certificate},
      {&flags_.key_file, &options.key}};
  for (const auto& [path, pem] : files) {
    if (path->empty()) continue;
    ASSIGN_OR_RETURN(*pem, ReadSmallFile(*path));
    options.tls = true;
  }
  // Every failure comes back as a status, which the program prints as its one line.
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
  ASSIGN_OR_RETURN(connection_, Connection::Open(std::move(options)));
  return absl::OkStatus();
}

absl::Status Session::Call(std::string_view method, Message& request, Message& reply,
                           absl::FunctionRef<absl::Status()> on_reply) {
  const auto* const field = request.GetDescriptor()->FindFieldByName("tenant");
  if (field != nullptr && request.GetReflection()->GetString(request, field).empty()) {
    request.GetReflection()->SetString(&request, field, tenant_);
  }
  if (connection_ != nullptr) {
    return connection_->Call({.method = method, .request = &request, .reply = &reply}, on_reply);
  }
  const Method& found = *service_->api().Find(MethodPath(method));
  const std::shared_ptr<Message> borrowed(&request, [](Message*) {});
  ASSIGN_OR_RETURN(errsift::Call call, service_->api().Authorize(found, {}, borrowed));
  const auto responder = std::make_shared<InProcessResponder>(reply, on_reply);
  call.responder = responder;
  found.handler(call);
  return responder->Await();
}

}  // namespace errsift

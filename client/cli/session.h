// Where a command's RPCs go: to a server, or with no --server to the same service in this process.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/options.h"
#include "client/connection/connection.h"
#include "core/base/status.h"
#include "server/service/service.h"

namespace errsift {

class Session {
 public:
  static absl::StatusOr<std::unique_ptr<Session>> Open(const SessionFlags& flags);

  const SessionFlags& flags() const { return flags_; }
  const std::string& tenant() const { return tenant_; }
  const Layouts& layouts() const { return settings_->layouts(); }

  // Of times that name none, in files and options, and of the times that commands print.
  absl::TimeZone zone() const { return zone_; }
  const std::string& zone_name() const { return zone_name_; }

  // One of the two is null.
  Connection* connection() const { return connection_.get(); }
  Service* service() const { return service_.get(); }

  // Sends the request, to the session's tenant unless it names one, and runs `on_reply` each time
  // that `reply` holds another.
  absl::Status Call(std::string_view method, Message& request, Message& reply,
                    absl::FunctionRef<absl::Status()> on_reply);

  // All replies, merged into one.
  template <class Reply>
  absl::StatusOr<Reply> Ask(std::string_view method, Message& request) {
    Reply all;
    Reply reply;
    bool first = true;
    RETURN_IF_ERROR(Call(method, request, reply, [&] {
      std::exchange(first, false) ? all.Swap(&reply) : all.MergeFrom(reply);
      return absl::OkStatus();
    }));
    return all;
  }

 private:
  explicit Session(SessionFlags flags);

  absl::Status Connect();

  const SessionFlags flags_;
  const std::string tenant_;
  std::shared_ptr<const Settings> settings_;
  absl::TimeZone zone_;
  std::string zone_name_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Journal> journal_;
  std::unique_ptr<Service> service_;
};

}  // namespace errsift

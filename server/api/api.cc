#include "server/api/api.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {
namespace {

constexpr absl::string_view kServiceName = "errsift.v1.Errsift";
constexpr absl::string_view kRetryDelayKey = "errsift/retry-delay";

std::string TenantOf(const Message& request, const Caller& caller) {
  const auto* field = request.GetDescriptor()->FindFieldByName("tenant");
  std::string named = field == nullptr ? "" : request.GetReflection()->GetString(request, field);
  if (!named.empty()) return named;
  return caller.tenant.empty() ? "default" : caller.tenant;
}

}  // namespace

std::string MethodPath(std::string_view name) {
  return absl::StrCat("/", kServiceName, "/", ToAbsl(name));
}

void Api::Add(std::string_view name, Scope scope, Handler handler, Tenancy tenancy) {
  const std::string full_name =
      name.contains('.') ? std::string(name) : absl::StrCat(kServiceName, ".", ToAbsl(name));
  const auto* descriptor =
      google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(full_name);
  CHECK(descriptor != nullptr) << "no such method: " << full_name;
  const std::string path =
      absl::StrCat("/", descriptor->service()->full_name(), "/", descriptor->name());
  const Message* prototype =
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(descriptor->input_type());
  CHECK(!methods_.contains(path)) << "added twice: " << full_name;
  methods_[path] = {path, descriptor, prototype, scope, tenancy, std::move(handler)};
}

const Method* Api::Find(std::string_view path) const {
  const auto found = methods_.find(path);
  return found == methods_.end() ? nullptr : &found->second;
}

void Api::SetAccess(Access access) {
  const absl::MutexLock lock(&mutex_);
  access_ = std::move(access);
}

bool Api::has_tokens() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return access_.has_tokens();
}

absl::StatusOr<std::shared_ptr<const Grant>> Api::Admit(Scope scope, const Caller& caller) const {
  const absl::ReaderMutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(std::shared_ptr<const Grant> grant, access_.Authenticate(caller.authorization));
  if (!grant->Allows(scope)) {
    return absl::PermissionDeniedError(
        absl::StrCat("the token lacks the scope ", ToAbsl(ScopeName(scope))));
  }
  return grant;
}

absl::StatusOr<Call> Api::Authorize(const Method& method, const Caller& caller,
                                    std::shared_ptr<Message> request) const {
  Call call{.message = std::move(request)};
  call.recall = [message = call.message] { return message; };
  ASSIGN_OR_RETURN(call.grant, Admit(method.scope, caller));
  if (method.tenancy == Tenancy::kAll && !call.grant->Covers("*")) {
    return absl::PermissionDeniedError("this needs a token for all tenants");
  }
  if (method.tenancy == Tenancy::kOne) {
    call.tenant = TenantOf(*call.message, caller);
    RETURN_IF_ERROR(CheckTenantName(call.tenant));
    if (!call.grant->Covers(call.tenant)) {
      return absl::PermissionDeniedError("the token is not for the tenant " + call.tenant);
    }
  }
  return call;
}

absl::Status RetryLaterError(const std::string& message, absl::Duration delay) {
  absl::Status status = absl::ResourceExhaustedError(message);
  status.SetPayload(kRetryDelayKey, absl::Cord(absl::FormatDuration(delay)));
  return status;
}

std::optional<absl::Duration> RetryDelay(const absl::Status& status) {
  const auto payload = status.GetPayload(kRetryDelayKey);
  absl::Duration delay;
  if (!payload || !absl::ParseDuration(std::string(*payload), &delay)) return std::nullopt;
  return delay;
}

}  // namespace errsift

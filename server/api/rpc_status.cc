#include "server/api/rpc_status.h"

#include <google/protobuf/any.pb.h>
#include <google/protobuf/unknown_field_set.h>
#include <google/protobuf/util/time_util.h>

#include "core/base/text.h"
#include "server/api/api.h"

namespace errsift {

// Debian packages no C++ for google.rpc. Its Status is {code = 1, message = 2, details = 3}, and
// its RetryInfo is {retry_delay = 1}.
std::string EncodeRpcStatus(const absl::Status& status) {
  google::protobuf::UnknownFieldSet fields;
  fields.AddVarint(1, status.raw_code());
  fields.AddLengthDelimited(2, RepairUtf8(ToStd(status.message())));
  if (const std::optional<absl::Duration> delay = RetryDelay(status)) {
    google::protobuf::UnknownFieldSet retry_info;
    retry_info.AddLengthDelimited(
        1, google::protobuf::util::TimeUtil::NanosecondsToDuration(absl::ToInt64Nanoseconds(*delay))
               .SerializeAsString());
    google::protobuf::Any detail;
    detail.set_type_url("type.googleapis.com/google.rpc.RetryInfo");
    retry_info.SerializeToString(detail.mutable_value());
    fields.AddLengthDelimited(3, detail.SerializeAsString());
  }
  std::string bytes;
  fields.SerializeToString(&bytes);
  return bytes;
}

}  // namespace errsift

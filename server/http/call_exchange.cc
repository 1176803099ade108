#include "server/http/call_exchange.h"

#include <memory>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/api/decode.h"

namespace errsift {
namespace {

// The status line waits for the first reply, so that an early failure gets a fitting one.
class HttpResponder final : public Responder {
 public:
  HttpResponder(std::shared_ptr<HttpReply> reply, ReplyFormat format)
      : reply_(std::move(reply)), format_(format) {}

  void Send(const Message& message) override {
    absl::StatusOr<std::string> bytes = EncodeReply(message, format_);
    const absl::MutexLock lock(&mutex_);
    failure_.Update(bytes.status());
    if (!failure_.ok()) return;
    if (format_ != ReplyFormat::kJsonLines) {
      whole_ = *std::move(bytes);
    } else if (std::exchange(streaming_, true)) {
      reply_->Write(*std::move(bytes));
    } else {
      reply_->Begin(Success(*std::move(bytes)));
    }
  }

  void Finish(absl::Status status) override {
    const absl::MutexLock lock(&mutex_);
    status.Update(failure_);
    if (!streaming_) {
      return reply_->Respond(status.ok() ? Success(std::move(whole_))
                                         : EncodeFailure(status, format_));
    }
    if (!status.ok()) reply_->Write(absl::StrCat(R"({"error":)", StatusJson(status), "}\n"));
    reply_->End();
  }

  bool open() const override { return reply_->open(); }
  size_t backlog() const override { return reply_->backlog(); }

 private:
  HttpResponse Success(std::string body) const {
    HttpResponse response = MakeResponse(200, ContentTypeOf(format_), std::move(body));
    // Tells nginx not to hold lines back.
    if (format_ == ReplyFormat::kJsonLines)
      response.headers.emplace_back("X-Accel-Buffering", "no");
    return response;
  }

  const std::shared_ptr<HttpReply> reply_;
  const ReplyFormat format_;

  absl::Mutex mutex_;
  std::string whole_ ABSL_GUARDED_BY(mutex_);
  bool streaming_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
};

absl::StatusOr<bool> IsCompressed(const HttpRequest& request) {
  const std::string coding = absl::AsciiStrToLower(ToAbsl(request.Header("content-encoding")));
  if (coding.empty() || coding == "identity") return false;
  if (coding == "gzip" || coding == "x-gzip" || coding == "deflate") return true;
  return HttpError(415, absl::StrCat("the Content-Encoding ", QuoteForError(coding),
                                     " is not one of gzip, deflate and identity"));
}

class CallExchange final : public HttpExchange {
 public:
  CallExchange(Dispatcher& dispatcher, const Method& method, Codec codec, Caller caller)
      : dispatcher_(dispatcher),
        method_(method),
        codec_(std::move(codec)),
        caller_(std::move(caller)) {}

  absl::Status Admit(const HttpRequest& request) {
    RETURN_IF_ERROR(dispatcher_.api().Admit(method_.scope, caller_).status());
    RETURN_IF_ERROR(codec_.refusal);
    ASSIGN_OR_RETURN(compressed_, IsCompressed(request));
    ASSIGN_OR_RETURN(slot_, dispatcher_.OpenStream());
    return absl::OkStatus();
  }

  bool HasRoom(const std::function<void()>& wake) override {
    return method_.scope != Scope::kIngest || dispatcher_.HasRoom(wake);
  }

  void Serve(std::string body, std::shared_ptr<HttpReply> reply) override {
    const size_t size = body.size();
    // A gzip file that is posted as it is names no encoding. No text or message starts as it does.
    bool inflate = compressed_ ? size > 0 : body.starts_with("\x1f\x8b");
    auto decode = [body = std::move(body), inflate, decode = std::move(codec_.decode)](
                      size_t& bytes) mutable -> absl::StatusOr<std::shared_ptr<Message>> {
      if (std::exchange(inflate, false)) {
        const std::string_view pieces[] = {body};
        ASSIGN_OR_RETURN(body, InflateRequest(pieces));
        bytes = body.size();
      }
      return decode(body);
    };
    dispatcher_.Dispatch(method_, caller_, size, std::move(decode),
                         std::make_shared<HttpResponder>(std::move(reply), codec_.format));
  }

  HttpResponse Refuse(const absl::Status& status) override {
    dispatcher_.Refused(method_, status);
    return EncodeFailure(status, codec_.format);
  }

 private:
  Dispatcher& dispatcher_;
  const Method& method_;
  Codec codec_;
  const Caller caller_;
  bool compressed_ = false;
  Dispatcher::StreamSlot slot_;
};

}  // namespace

Caller CallerOf(const HttpRequest& request) {
  return {std::string(request.Header("authorization")),
          std::string(request.Header("x-scope-orgid"))};
}

HttpDecision BeginCall(Dispatcher& dispatcher, const Method& method, Codec codec,
                       const HttpRequest& request, const absl::Status& admission) {
  auto exchange =
      std::make_unique<CallExchange>(dispatcher, method, std::move(codec), CallerOf(request));
  const absl::Status refusal = admission.ok() ? exchange->Admit(request) : admission;
  if (!refusal.ok()) return exchange->Refuse(refusal);
  return exchange;
}

}  // namespace errsift

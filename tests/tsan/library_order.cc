// Debian builds Abseil and gRPC without ThreadSanitizer, which therefore cannot see their mutexes
// and queues order anything. These definitions take the place of theirs, tell the sanitizer, and
// call on.
#include <dlfcn.h>
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>

#include "absl/synchronization/blocking_counter.h"
#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"

namespace {

// The library's definition of the function that calls this.
[[gnu::noinline]] void* NextDefinition() {
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  return dlsym(RTLD_NEXT, caller.dli_sname);
}

// For a call that lets go of the mutex, takes it, or both.
template <class Result, class... Arguments>
Result Forward(void* next, const void* released, const void* acquired, Arguments... arguments) {
  struct Acquire {
    const void* mutex;
    ~Acquire() {
      if (mutex != nullptr) __tsan_acquire(const_cast<void*>(mutex));
    }
  } const on_return{acquired};
  if (released != nullptr) __tsan_release(const_cast<void*>(released));
  return reinterpret_cast<Result (*)(Arguments...)>(next)(arguments...);
}

}  // namespace

#define FORWARD(Result, ...)                  \
  static void* const next = NextDefinition(); \
  return Forward<Result>(next, __VA_ARGS__)

#pragma clang diagnostic ignored "-Wthread-safety-analysis"

void absl::Mutex::Lock() { FORWARD(void, nullptr, this, this); }
void absl::Mutex::ReaderLock() { FORWARD(void, nullptr, this, this); }
bool absl::Mutex::TryLock() { FORWARD(bool, nullptr, this, this); }
void absl::Mutex::Unlock() { FORWARD(void, this, nullptr, this); }
void absl::Mutex::ReaderUnlock() { FORWARD(void, this, nullptr, this); }
void absl::Mutex::LockWhen(const Condition& cond) { FORWARD(void, nullptr, this, this, &cond); }
void absl::Mutex::Await(const Condition& cond) { FORWARD(void, this, this, this, &cond); }

bool absl::Mutex::LockWhenWithDeadline(const Condition& cond, Time deadline) {
  FORWARD(bool, nullptr, this, this, &cond, deadline);
}

bool absl::Mutex::AwaitWithDeadline(const Condition& cond, Time deadline) {
  FORWARD(bool, this, this, this, &cond, deadline);
}

void absl::CondVar::Wait(Mutex* mu) { FORWARD(void, mu, mu, this, mu); }

bool absl::CondVar::WaitWithDeadline(Mutex* mu, Time deadline) {
  FORWARD(bool, mu, mu, this, mu, deadline);
}

// These two have a quick path that takes no mutex.
bool absl::BlockingCounter::DecrementCount() { FORWARD(bool, this, nullptr, this); }
void absl::BlockingCounter::Wait() { FORWARD(void, nullptr, this, this); }
void absl::Notification::Notify() { FORWARD(void, &notified_yet_, nullptr, this); }

void absl::Notification::WaitForNotification() const {
  FORWARD(void, nullptr, &notified_yet_, this);
}

bool absl::Notification::WaitForNotificationWithTimeout(Duration timeout) const {
  FORWARD(bool, nullptr, &notified_yet_, this, timeout);
}

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  FORWARD(grpc_call_error, tag, nullptr, call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  static void* const next = NextDefinition();
  const auto event = Forward<grpc_event>(next, nullptr, nullptr, cq, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE && event.tag != nullptr) __tsan_acquire(event.tag);
  return event;
}

// Abseil evaluates a Condition under its mutex, before any call above has returned. And the
// libraries order their own memory by atomics and locks that the sanitizer cannot see.
extern "C" const char* __tsan_default_suppressions() {
  return "race:absl::*::Condition::Eval\n"
         "race:absl::*::Condition::CastAndCall\n"
         "race:absl::*::GraphCycles::\n"
         "race:absl::*::Status::Unref\n"
         "race:tzset_internal\n"
         "called_from_lib:libabsl_cord.so\n"
         "called_from_lib:libabsl_status.so\n"
         "called_from_lib:libabsl_synchronization.so\n"
         "called_from_lib:libgpr.so\n"
         "called_from_lib:libgrpc.so\n"
         "called_from_lib:libgrpc++.so\n"
         "called_from_lib:libprotobuf.so\n"
         "called_from_lib:libupb.so\n";
}

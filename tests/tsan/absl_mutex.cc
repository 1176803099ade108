// Debian builds Abseil without ThreadSanitizer, which therefore cannot see absl::Mutex order
// anything. These definitions take the place of the library's, tell the sanitizer, and call on.
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#include "absl/synchronization/mutex.h"

namespace {

// The library's definition of the function that calls this.
[[gnu::noinline]] void* NextDefinition() {
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  return dlsym(RTLD_NEXT, caller.dli_sname);
}

// For a call that lets go of the mutex, takes it, or both.
template <class Result, class... Arguments>
Result Forward(void* next, const absl::Mutex* released, const absl::Mutex* acquired,
               Arguments... arguments) {
  struct Acquire {
    const absl::Mutex* mutex;
    ~Acquire() {
      if (mutex != nullptr) __tsan_acquire(const_cast<absl::Mutex*>(mutex));
    }
  } const on_return{acquired};
  if (released != nullptr) __tsan_release(const_cast<absl::Mutex*>(released));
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

// The library evaluates a Condition under its mutex, before any call above has returned. And gRPC
// and protobuf order their own memory by atomics that the sanitizer cannot see.
extern "C" const char* __tsan_default_suppressions() {
  return "race:absl::*::Condition::Eval\n"
         "race:absl::*::Condition::CastAndCall\n"
         "called_from_lib:libabsl_synchronization.so\n"
         "called_from_lib:libgpr.so\n"
         "called_from_lib:libgrpc.so\n"
         "called_from_lib:libgrpc++.so\n"
         "called_from_lib:libprotobuf.so\n";
}

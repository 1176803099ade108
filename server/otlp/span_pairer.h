// Derives calls between services from spans that come in any order and grouping. A call has up to
// two spans, the caller's and the callee's, and is counted once at most. For one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"
#include "core/rootcause/calls.h"

namespace errsift {

// How long half a call waits for the other. SDKs export every 5 s, and a collector adds its own.
inline constexpr int64_t kSpanWaitMs = 15'000;
// How long a span is remembered. Exporters give up retrying after five minutes.
inline constexpr int64_t kSpanMemoryMs = 10 * 60'000;
// Past this many databases, queues and outside hosts, further ones are all "(other)".
inline constexpr size_t kMaxPeerNodes = 1000;

enum class SpanRole : uint8_t {
  kInner,      // no call, but it may be a callee's parent
  kCallee,     // a call from its parent's service
  kCaller,     // a call to its child's service, or else to `peer`
  kToNode,     // a call to `peer`, a database or queue, whatever its children are
  kFromQueue,  // a call from `peer`, whatever its parent is
};

// The names pass CheckCallRow, and so do the time and the duration.
struct SpanFacts {
  uint64_t key = 0;     // stands for the trace id and the span id; never 0
  uint64_t parent = 0;  // the parent's key, or 0
  SpanRole role = SpanRole::kInner;
  bool failed = false;
  int64_t start_ms = 0;
  float duration_ms = 0;
  std::string_view service;
  std::string_view peer;  // empty if the span does not say
};

class SpanPairer {
 public:
  using CallSink = absl::FunctionRef<void(const CallRow&)>;

  // A repeat of a span changes nothing. Returns false for a span that is as old as forgotten ones,
  // since it may be a repeat.
  bool Add(const SpanFacts& facts, int64_t now_ms, CallSink sink);

  // Counts the halves that have waited long enough, and forgets old spans.
  void Advance(int64_t now_ms, CallSink sink);

  // Makes room before the time.
  void ForgetOldest(CallSink sink);

  // The memory in use, in units of one span.
  size_t weight() const { return spans_.size() + kNameWeight * names_.size(); }
  size_t waiting() const { return waiting_; }
  // Spans left out because their call might have been counted already.
  uint64_t dropped() const { return dropped_; }

 private:
  static constexpr size_t kNameWeight = 8;

  struct NameUse {
    size_t spans = 0;
    // If it is an address: the service that has answered there, unless several have.
    std::string answered_by;
    bool shared = false;
  };
  using Name = std::pair<const std::string, NameUse>;

  // A span, or the place of one that has only been named as a parent.
  struct Held {
    Name* service = nullptr;  // null until it arrives
    Name* peer = nullptr;
    uint64_t parent = 0;
    uint64_t waiting_child = 0;  // any others find their parent when their wait ends
    int64_t start_ms = 0;
    float duration_ms = 0;
    SpanRole role = SpanRole::kInner;
    bool failed = false;
    bool waiting = false;
    bool counted = false;  // the call that it makes has been, through it or through a child
    bool alone = false;    // it was counted with no callee's span
    bool paired = false;   // it has lent its duration to a callee's span

    bool is_exit() const { return role == SpanRole::kCaller || role == SpanRole::kToNode; }
    int64_t end_ms() const { return start_ms + static_cast<int64_t>(duration_ms); }
  };
  struct Arrival {
    uint64_t key;
    int64_t at_ms;
  };

  Held& Place(uint64_t key, int64_t now_ms);
  Held* FindHeld(uint64_t key);
  void Wait(uint64_t key, Held& span, int64_t now_ms);
  bool StopWaiting(Held& span);
  void Pair(Held& parent, const Held& callee, CallSink sink);
  void Settle(Held& span, CallSink sink);
  void CountExit(Held& span, CallSink sink);
  std::string_view NodeName(const std::string& peer);

  Name* Hold(std::string_view name);
  void Release(Name* name);

  absl::flat_hash_map<uint64_t, Held> spans_;
  std::deque<Arrival> by_age_;  // every key of `spans_`
  std::deque<Arrival> waits_;
  absl::node_hash_map<std::string, NameUse> names_;
  absl::flat_hash_set<std::string> nodes_;
  int64_t forgotten_until_ms_ = -1;  // no forgotten span ended later
  size_t waiting_ = 0;
  uint64_t dropped_ = 0;
};

}  // namespace errsift

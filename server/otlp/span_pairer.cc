#include "server/otlp/span_pairer.h"

#include <algorithm>

#include "core/base/text.h"

namespace errsift {
namespace {

CallRow OneCall(std::string_view caller, std::string_view callee, int64_t start_ms,
                float duration_ms, bool failed) {
  return {start_ms / 1000, caller, callee, 1, failed ? 1.0 : 0.0, duration_ms};
}

}  // namespace

bool SpanPairer::Add(const SpanFacts& facts, int64_t now_ms, CallSink sink) {
  Held arrived{.parent = facts.parent,
               .start_ms = facts.start_ms,
               .duration_ms = facts.duration_ms,
               .role = facts.role,
               .failed = facts.failed};
  if (const Held* known = FindHeld(facts.key); known != nullptr && known->service != nullptr) {
    return true;
  }
  if (arrived.end_ms() <= forgotten_until_ms_) {
    ++dropped_;
    return false;
  }
  // Both places first: making one moves the others.
  const bool needs_parent =
      facts.parent != 0 && (arrived.is_exit() || facts.role == SpanRole::kCallee);
  if (needs_parent) Place(facts.parent, now_ms);
  Held& span = Place(facts.key, now_ms);
  Held* const parent = needs_parent ? FindHeld(facts.parent) : nullptr;
  arrived.service = Hold(facts.service);
  arrived.peer = Hold(facts.peer);
  arrived.counted = span.counted;
  Held* const child = FindHeld(span.waiting_child);
  span = arrived;

  if (facts.role == SpanRole::kToNode) {
    CountExit(span, sink);
  } else if (facts.role == SpanRole::kCaller) {
    Wait(facts.key, span, now_ms);
  } else if (facts.role == SpanRole::kFromQueue ||
             (facts.role == SpanRole::kCallee && parent == nullptr)) {
    const std::string_view caller =
        facts.role == SpanRole::kCallee ? "" : NodeName(span.peer->first);
    sink(OneCall(caller, facts.service, span.start_ms, span.duration_ms, span.failed));
  } else if (facts.role == SpanRole::kCallee && parent->service != nullptr) {
    Pair(*parent, span, sink);
  } else if (facts.role == SpanRole::kCallee) {
    parent->waiting_child = facts.key;
    Wait(facts.key, span, now_ms);
  }
  if (child != nullptr && StopWaiting(*child)) Pair(span, *child, sink);
  return true;
}

void SpanPairer::Advance(int64_t now_ms, CallSink sink) {
  for (; !waits_.empty() && waits_.front().at_ms + kSpanWaitMs <= now_ms; waits_.pop_front()) {
    if (Held* const span = FindHeld(waits_.front().key)) Settle(*span, sink);
  }
  while (!by_age_.empty() && by_age_.front().at_ms + kSpanMemoryMs <= now_ms) ForgetOldest(sink);
  if (spans_.capacity() > 8 * spans_.size() + 1024) spans_.rehash(0);
}

void SpanPairer::ForgetOldest(CallSink sink) {
  if (by_age_.empty()) return;
  const auto [key, arrived_ms] = by_age_.front();
  by_age_.pop_front();
  // Under pressure, waits end early too, or they would outgrow the spans.
  for (; waits_.size() > by_age_.size(); waits_.pop_front()) {
    if (Held* const waiter = FindHeld(waits_.front().key)) Settle(*waiter, sink);
  }
  Held& span = spans_.at(key);
  Settle(span, sink);
  if (span.service != nullptr) {
    // One sender's clock, far ahead, must not make everyone's spans look old.
    const bool plausible = span.end_ms() <= arrived_ms + kSpanWaitMs;
    forgotten_until_ms_ = std::max(forgotten_until_ms_, plausible ? span.end_ms() : arrived_ms);
    Release(span.service);
    Release(span.peer);
  }
  spans_.erase(key);
}

SpanPairer::Held& SpanPairer::Place(uint64_t key, int64_t now_ms) {
  const auto [place, is_new] = spans_.try_emplace(key);
  if (is_new) by_age_.push_back({key, now_ms});
  return place->second;
}

SpanPairer::Held* SpanPairer::FindHeld(uint64_t key) {
  const auto found = key == 0 ? spans_.end() : spans_.find(key);
  return found == spans_.end() ? nullptr : &found->second;
}

void SpanPairer::Wait(uint64_t key, Held& span, int64_t now_ms) {
  span.waiting = true;
  ++waiting_;
  waits_.push_back({key, now_ms});
}

bool SpanPairer::StopWaiting(Held& span) {
  waiting_ -= span.waiting ? 1 : 0;
  return std::exchange(span.waiting, false);
}

void SpanPairer::Pair(Held& parent, const Held& callee, CallSink sink) {
  // The caller's side was counted alone: as a call to a node, or after waiting in vain.
  if (parent.role == SpanRole::kToNode || parent.alone) return;
  // The caller's view includes the network. It describes only one of several callees.
  const bool first = parent.role == SpanRole::kCaller && !parent.paired;
  const Held& timed = first ? parent : callee;
  if (parent.role == SpanRole::kCaller) {
    StopWaiting(parent);
    parent.counted = parent.paired = true;
    if (Held* const outer = FindHeld(parent.parent)) {
      if (outer->alone) return;
      outer->counted = true;
    }
    NameUse& address = parent.peer->second;
    if (address.answered_by.empty()) address.answered_by = callee.service->first;
    address.shared |= address.answered_by != callee.service->first;
  }
  if (parent.service == callee.service) return;
  sink(OneCall(parent.service->first, callee.service->first, timed.start_ms, timed.duration_ms,
               timed.failed || callee.failed));
}

void SpanPairer::Settle(Held& span, CallSink sink) {
  if (!StopWaiting(span)) return;
  Held* const parent = FindHeld(span.parent);
  const bool is_callee = span.role == SpanRole::kCallee;
  if (is_callee && parent != nullptr && parent->service != nullptr)
    return Pair(*parent, span, sink);
  // Its other half may be among the forgotten.
  if (span.start_ms <= forgotten_until_ms_) {
    ++dropped_;
  } else if (is_callee) {
    if (parent != nullptr) parent->counted = true;
    sink(OneCall("", span.service->first, span.start_ms, span.duration_ms, span.failed));
  } else {
    CountExit(span, sink);
  }
}

// A driver's span may wrap another, or its HTTP request. Whichever is counted first stands for
// both.
void SpanPairer::CountExit(Held& span, CallSink sink) {
  if (span.peer->first.empty() || std::exchange(span.counted, true)) return;
  span.alone = true;
  if (Held* const outer = FindHeld(span.parent)) {
    if (outer->alone || (outer->paired && span.role == SpanRole::kCaller)) return;
    outer->counted = true;
  }
  // A service that is down sends no spans. Its address tells whose calls are failing.
  const NameUse& address = span.peer->second;
  const bool known =
      span.role == SpanRole::kCaller && !address.answered_by.empty() && !address.shared;
  const std::string_view callee = known ? address.answered_by : NodeName(span.peer->first);
  if (callee == span.service->first) return;
  sink(OneCall(span.service->first, callee, span.start_ms, span.duration_ms, span.failed));
}

std::string_view SpanPairer::NodeName(const std::string& peer) {
  if (nodes_.size() < kMaxPeerNodes) nodes_.insert(peer);
  return nodes_.contains(peer) ? std::string_view(peer) : "(other)";
}

SpanPairer::Name* SpanPairer::Hold(std::string_view name) {
  Name& held = *names_.try_emplace(ToAbsl(name)).first;
  ++held.second.spans;
  return &held;
}

void SpanPairer::Release(Name* name) {
  if (--name->second.spans == 0) names_.erase(names_.find(name->first));
}

}  // namespace errsift

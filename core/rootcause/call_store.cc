#include "core/rootcause/call_store.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/base/status.h"

namespace errsift {
namespace {

// What each thing costs, with its container's nodes and the spare eighth of a vector of cells.
constexpr size_t kCellBytes = sizeof(CallCell) * 9 / 8;
constexpr size_t kHourBytes = 64;
size_t ServiceBytes(const std::string& name) { return 192 + name.size(); }
size_t EdgeBytes(const std::string& caller, const std::string& callee) {
  return 208 + caller.size() + callee.size();
}

std::span<const CallCell> CellsBetween(std::span<const CallCell> cells, int64_t from_minute,
                                       int64_t to_minute) {
  const auto first = std::ranges::lower_bound(cells, from_minute, {}, &CallCell::minute);
  return {first, std::ranges::lower_bound(first, cells.end(), to_minute, {}, &CallCell::minute)};
}

std::span<const CallCell> CellsIn(std::span<const CallCell> cells, const StepFrame& frame) {
  return CellsBetween(cells, frame.start_minute,
                      std::min(frame.end_minute, frame.MinuteOf(frame.steps)));
}

CallSeries SampleCells(std::span<const CallCell> cells, const StepFrame& frame) {
  CallSeries series(frame.steps);
  cells = CellsIn(cells, frame);
  size_t next = 0;
  for (int step = 0; step < frame.steps; ++step) {
    CallSample& sample = series[step];
    float timed_requests = 0, total_ms = 0;
    for (; next < cells.size() && cells[next].minute < frame.MinuteOf(step + 1); ++next) {
      sample.seen = true;
      sample.requests += cells[next].requests;
      sample.errors += cells[next].errors;
      timed_requests += cells[next].timed_requests;
      total_ms += cells[next].total_ms;
    }
    if (timed_requests > 0) sample.latency_ms = total_ms / timed_requests;
  }
  return series;
}

double TotalRequests(std::span<const CallCell> cells) {
  double total = 0;
  for (const CallCell& cell : cells) total += cell.requests;
  return total;
}

}  // namespace

const CallStore::Service& CallStore::Find(const std::string& name) const {
  static const auto* const unknown = new Service;
  const auto found = services_.find(name);
  return found == services_.end() ? *unknown : found->second;
}

CallStore::Service& CallStore::FindOrAdd(const std::string& name) {
  const auto [found, added] = services_.try_emplace(name);
  if (added) bytes_ += ServiceBytes(name);
  return found->second;
}

absl::Status CallStore::CheckLimits(std::span<const CallTrack> tracks,
                                    const CallLimits& limits) const {
  std::set<std::string_view> new_services;
  size_t new_edges = 0;
  for (const CallTrack& track : tracks) {
    new_edges += !track.business && !Find(track.callee).callers.contains(track.caller);
    for (const std::string* name : {&track.caller, &track.callee}) {
      if (!name->empty() && !services_.contains(*name)) new_services.insert(*name);
    }
  }
  const auto check = [](size_t count, const char* things, size_t limit) {
    if (count <= limit) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        absl::StrFormat("these calls would make %d %s, but the limit is %d; keep ids such as pod "
                        "names out of service names",
                        count, things, limit));
  };
  RETURN_IF_ERROR(check(services_.size() + new_services.size(), "services", limits.services));
  return check(edges_ + new_edges, "edges", limits.edges);
}

absl::Status CallStore::Admit(std::span<const CallTrack> tracks, const CallLimits& limits) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return CheckLimits(tracks, limits);
}

void CallStore::Insert(const CallTrack& track, int64_t now_ms) {
  if (track.cells.empty()) return;
  Service& callee = FindOrAdd(track.callee);
  Cells& cells = track.business ? callee.business : callee.callers[track.caller];
  if (!track.business && cells.empty()) {
    ++edges_;
    bytes_ += EdgeBytes(track.caller, track.callee);
    if (!track.caller.empty()) FindOrAdd(track.caller).callees[track.callee] = &cells;
  }
  const size_t most = cells.size() + track.cells.size();
  if (most > cells.capacity()) cells.reserve(most + cells.size() / 8);
  const auto known = std::ssize(cells);
  for (const CallCell& cell : track.cells) {
    const auto [hour, added] = hours_.try_emplace(cell.minute / 60);
    if (added) bytes_ += kHourBytes;
    hour->second.received_ms = std::max(hour->second.received_ms, now_ms);
    const auto end = cells.begin() + known;
    const auto same =
        std::ranges::lower_bound(cells.begin(), end, cell.minute, {}, &CallCell::minute);
    if (same != end && same->minute == cell.minute) {
      same->requests += cell.requests;
      same->errors += cell.errors;
      same->timed_requests += cell.timed_requests;
      same->total_ms += cell.total_ms;
    } else {
      cells.push_back(cell);
      ++hour->second.cells;
      bytes_ += kCellBytes;
    }
  }
  const auto added = cells.begin() + known;
  if (known > 0 && added != cells.end() && added->minute < (added - 1)->minute) {
    std::ranges::inplace_merge(cells, added, {}, &CallCell::minute);
  }
}

absl::Status CallStore::Add(std::span<const CallTrack> tracks, int64_t now_ms,
                            const CallLimits& limits) {
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(CheckLimits(tracks, limits));
  for (const CallTrack& track : tracks) Insert(track, now_ms);
  if (bytes_ > limits.bytes) FitBudget(limits.bytes);
  return absl::OkStatus();
}

void CallStore::FitBudget(size_t budget) {
  std::vector<std::pair<int64_t, int32_t>> by_age;
  by_age.reserve(hours_.size());
  for (const auto& [number, hour] : hours_) by_age.emplace_back(hour.received_ms, number);
  std::ranges::sort(by_age);
  // A sweep reads every cell, so free enough that the next one is far off.
  const size_t goal = budget - budget / 16;
  size_t left = bytes_;
  for (const auto& [received_ms, number] : by_age) {
    if (left <= goal) break;
    left -= hours_[number].cells * kCellBytes + kHourBytes;
    hours_.erase(number);
  }
  Sweep();
}

void CallStore::Expire(int64_t received_before_ms) {
  const absl::MutexLock lock(&mutex_);
  const auto expired = [&](const auto& hour) {
    return hour.second.received_ms < received_before_ms;
  };
  if (std::erase_if(hours_, expired) > 0) Sweep();
}

// Removes the cells of hours that are gone, and the edges and services that this leaves empty.
void CallStore::Sweep() {
  const std::map<int32_t, Hour>* const hours = &hours_;
  size_t kept_cells = 0;
  const auto sweep = [&](Cells& cells) {
    int32_t hour = -1;
    bool gone = false;
    const auto is_gone = [&](const CallCell& cell) {
      if (std::exchange(hour, cell.minute / 60) != cell.minute / 60) gone = !hours->contains(hour);
      return gone;
    };
    if (std::erase_if(cells, std::ref(is_gone)) > 0) cells.shrink_to_fit();
    kept_cells += cells.size();
  };
  bytes_ = hours_.size() * kHourBytes;
  for (auto& [name, service] : services_) {
    sweep(service.business);
    for (auto edge = service.callers.begin(); edge != service.callers.end();) {
      sweep(edge->second);
      if (!edge->second.empty()) {
        bytes_ += EdgeBytes(edge++->first, name);
        continue;
      }
      if (!edge->first.empty()) services_.find(edge->first)->second.callees.erase(name);
      edge = service.callers.erase(edge);
      --edges_;
    }
  }
  absl::erase_if(services_, [](const auto& named) {
    const Service& service = named.second;
    return service.callers.empty() && service.callees.empty() && service.business.empty();
  });
  for (const auto& [name, service] : services_) bytes_ += ServiceBytes(name);
  bytes_ += kept_cells * kCellBytes;
}

std::optional<int64_t> CallStore::OldestReceivedMs() const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::optional<int64_t> oldest;
  for (const auto& [number, hour] : hours_) {
    oldest = std::min(oldest.value_or(hour.received_ms), hour.received_ms);
  }
  return oldest;
}

CallStore::Contents CallStore::Export() const {
  const std::vector<std::string> names = Services();
  const absl::ReaderMutexLock lock(&mutex_);
  Contents contents;
  for (const std::string& name : names) {
    const Service& service = Find(name);
    for (const auto& [caller, cells] : service.callers) {
      contents.tracks.push_back({caller, name, false, cells});
    }
    if (!service.business.empty()) contents.tracks.push_back({"", name, true, service.business});
  }
  for (const auto& [number, hour] : hours_) contents.hours[number] = hour.received_ms;
  return contents;
}

void CallStore::Restore(const Contents& contents) {
  const absl::MutexLock lock(&mutex_);
  services_.clear();
  hours_.clear();
  edges_ = bytes_ = 0;
  for (const CallTrack& track : contents.tracks) Insert(track, 0);
  for (auto& [number, hour] : hours_) {
    if (const auto found = contents.hours.find(number); found != contents.hours.end()) {
      hour.received_ms = found->second;
    }
  }
}

size_t CallStore::bytes() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return bytes_;
}

bool CallStore::Has(const std::string& service) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return services_.contains(service);
}

std::vector<std::string> CallStore::Services() const {
  std::vector<std::string> names;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    names.reserve(services_.size());
    for (const auto& [name, service] : services_) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> CallStore::Callers(const std::string& callee,
                                            const StepFrame& frame) const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<std::string> names;
  for (const auto& [name, cells] : Find(callee).callers) {
    if (!CellsIn(cells, frame).empty()) names.push_back(name);
  }
  return names;
}

std::vector<std::string> CallStore::Callees(const std::string& caller,
                                            const StepFrame& frame) const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<std::string> names;
  for (const auto& [name, cells] : Find(caller).callees) {
    if (!CellsIn(*cells, frame).empty()) names.push_back(name);
  }
  return names;
}

CallSeries CallStore::Read(const std::string& caller, const std::string& callee,
                           const StepFrame& frame) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto& callers = Find(callee).callers;
  const auto found = callers.find(caller);
  return found == callers.end() ? CallSeries(frame.steps) : SampleCells(found->second, frame);
}

MetricSeries CallStore::ReadBusiness(const std::string& service, const StepFrame& frame) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return MetricOf(SampleCells(Find(service).business, frame), &CallSample::requests);
}

std::vector<int32_t> CallStore::ActiveMinutes(const std::string& service, int64_t before_minute,
                                              size_t most) const {
  std::vector<int32_t> minutes;
  const auto add = [&](const Cells& all) {
    const std::span<const CallCell> cells = CellsBetween(all, 0, before_minute);
    const auto known = std::ssize(minutes);
    for (const CallCell& cell : cells.last(std::min(most, cells.size()))) {
      minutes.push_back(cell.minute);
    }
    std::ranges::inplace_merge(minutes, minutes.begin() + known);
    minutes.erase(std::unique(minutes.begin(), minutes.end()), minutes.end());
    if (minutes.size() > most) minutes.erase(minutes.begin(), minutes.end() - most);
  };
  const absl::ReaderMutexLock lock(&mutex_);
  for (const auto& [name, cells] : Find(service).callers) add(cells);
  for (const auto& [name, cells] : Find(service).callees) add(*cells);
  return minutes;
}

std::string CallStore::LikelyEntry() const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::tuple<bool, double, std::string_view> best;
  for (const auto& [name, service] : services_) {
    if (const auto outside = service.callers.find(""); outside != service.callers.end()) {
      best = std::max(best, {true, TotalRequests(outside->second), name});
    } else if (service.callers.empty()) {
      double made = 0;
      for (const auto& [callee, cells] : service.callees) made += TotalRequests(*cells);
      best = std::max(best, {false, made, name});
    }
  }
  return std::string(std::get<2>(best));
}

}  // namespace errsift

// Seeded error traffic with a daily cycle, bursts and injected incidents, as counts per tick.
// docs/changes.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace errsift {

inline constexpr int64_t kTickMs = 30'000;
inline constexpr uint32_t kTrafficServices = 25;

// Times are since the traffic began.
struct Injection {
  uint32_t kind_of_error;
  bool is_new;  // or else a fivefold spike
  int64_t start_ms;
  int64_t end_ms;
};

class ErrorTraffic {
 public:
  // A kind's rate swings from minute to minute by a standard deviation of up to `most_spread`.
  ErrorTraffic(size_t kinds, double most_spread, uint64_t seed);

  // The records of each kind of error in the next tick. Each new error adds a kind.
  std::vector<uint64_t> NextTick();

  // Whether the kind's nightly job is running for the first time, when nothing tells it from a
  // spike.
  bool IsFirstJob(uint32_t kind) const;

  const std::vector<Injection>& injections() const { return injections_; }

 private:
  struct Kind {
    double rate;              // per minute, over the day
    double spread;            // the standard deviation of each minute's factor
    double clump = 1;         // the mean number of records that come together
    int64_t job_minute = -1;  // of the day, when a job raises it tenfold for ten minutes
    double drift = 0;         // the logarithm of a factor that wanders
    double burst = 1;         // this minute's factor
    int64_t injection = -1;
  };

  double Uniform(double least, double most);
  double LogUniform(double least, double most);
  double UsualRate(uint32_t kind) const;
  void StartMinute();
  void Inject();

  std::mt19937_64 random_;
  std::vector<Kind> kinds_;
  size_t usual_kinds_;
  std::vector<Injection> injections_;
  int64_t now_ms_ = 0;
};

}  // namespace errsift

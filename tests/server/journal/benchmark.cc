// Measures the journal by itself, with a machine that does nothing. The folder or database must be
// empty. Usage: errsift-journal-benchmark DATA_DIR | postgresql://...
#include <glog/logging.h>

#include <algorithm>
#include <ctime>
#include <random>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/blocking_counter.h"
#include "absl/time/clock.h"
#include "server/journal/open.h"

namespace errsift {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;

std::string RandomBytes(size_t size) {
  std::string bytes(size, '\0');
  std::generate(bytes.begin(), bytes.end(), std::minstd_rand());
  return bytes;
}

class IdleMachine final : public StateMachine {
 public:
  explicit IdleMachine(size_t state_bytes) : state_(RandomBytes(state_bytes)) {}

  absl::StatusOr<int> Apply(int64_t, std::string_view) override { return 0; }
  std::function<std::string()> Snapshot() override {
    return [this] { return state_; };
  }
  absl::Status Restore(std::string_view) override { return absl::OkStatus(); }

 private:
  const std::string state_;
};

struct Load {
  const char* tenant;
  int per_second;
  size_t entry_bytes;
  size_t state_bytes;
};

// Submits at a steady rate, without waiting for answers.
void Measure(Journal& journal, const Load& load) {
  constexpr int kSeconds = 4;
  IdleMachine machine(load.state_bytes);
  const std::string entry = RandomBytes(load.entry_bytes);
  std::vector<double> waits_ms(kSeconds * load.per_second);
  absl::BlockingCounter pending(static_cast<int>(waits_ms.size()));
  const std::unique_ptr<Ledger> ledger = journal.Open(load.tenant, machine).value();

  const std::clock_t cpu_start = std::clock();
  absl::Time due = absl::Now();
  for (double& wait_ms : waits_ms) {
    due += absl::Seconds(1) / load.per_second;
    if (due - absl::Now() > absl::Microseconds(250)) absl::SleepFor(due - absl::Now());
    ledger->Submit(entry, [&, sent = absl::Now()](const absl::StatusOr<int>& result) {
      CHECK(result.ok()) << result.status();
      wait_ms = absl::ToDoubleMilliseconds(absl::Now() - sent);
      pending.DecrementCount();
    });
  }
  pending.Wait();
  const double cores = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC / kSeconds;
  std::sort(waits_ms.begin(), waits_ms.end());
  absl::PrintF(
      "%d/s of %d B, state %d MiB: %.2f cores; wait median %.1f ms, 99%% %.1f ms, most %.1f ms\n",
      load.per_second, load.entry_bytes, load.state_bytes / kMebibyte, cores,
      waits_ms[waits_ms.size() / 2], waits_ms[waits_ms.size() * 99 / 100], waits_ms.back());
}

void Time(const char* what, absl::FunctionRef<void()> work) {
  const absl::Time start = absl::Now();
  work();
  absl::PrintF("%s: %.2f s\n", what, absl::ToDoubleSeconds(absl::Now() - start));
}

void RunJournalBenchmark(const std::string& place) {
  JournalOptions options;
  (absl::StrContains(place, "://") ? options.url : options.data_dir) = place;
  std::unique_ptr<Journal> journal = OpenJournal(options).value();
  Measure(*journal, {"batches", 2000, 3000, kMebibyte});
  Measure(*journal, {"lines", 50000, 100, kMebibyte});
  Measure(*journal, {"large", 2000, 3000, 256 * kMebibyte});

  journal.reset();
  Time("start and load the large tenant", [&] {
    journal = OpenJournal(options).value();
    IdleMachine machine(0);
    CHECK(journal->Open("large", machine).ok());
  });
  Time("delete a tenant beside it", [&] { CHECK(journal->Delete("lines").ok()); });
}

}  // namespace
}  // namespace errsift

int main(int argc, char** argv) {
  if (argc != 2) {
    absl::FPrintF(stderr, "usage: %s DATA_DIR | postgresql://...\n", argv[0]);
    return 2;
  }
  errsift::RunJournalBenchmark(argv[1]);
}

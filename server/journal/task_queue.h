// A fixed number of threads that run tasks in the order given. Thread-safe.
#pragma once

#include <deque>
#include <functional>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"

namespace errsift {

class JournalTaskQueue {
 public:
  explicit JournalTaskQueue(int threads);

  // Finishes all tasks first.
  ~JournalTaskQueue();

  void Post(std::function<void()> task);

 private:
  // Waits for one. Empty when it is time to stop.
  std::function<void()> Take();

  absl::Mutex mutex_;
  std::deque<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace errsift

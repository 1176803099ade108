// Threads that run tasks in the order they came. Thread-safe. The destructor runs what is queued.
#pragma once

#include <deque>
#include <functional>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"

namespace errsift {

class WorkerPool {
 public:
  // A higher `niceness` gives way to other threads when the cores are busy.
  WorkerPool(int threads, int niceness);
  ~WorkerPool();

  void Run(std::function<void()> task);

 private:
  std::function<void()> Next();

  absl::Mutex mutex_;
  absl::CondVar wake_;
  std::deque<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace errsift

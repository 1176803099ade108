#include "server/journal/task_queue.h"

#include <utility>

namespace errsift {

JournalTaskQueue::JournalTaskQueue(int threads) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this] {
      while (const std::function<void()> task = Take()) task();
    });
  }
}

JournalTaskQueue::~JournalTaskQueue() {
  absl::MutexLock lock(&mutex_);
  stopping_ = true;
}

void JournalTaskQueue::Post(std::function<void()> task) {
  absl::MutexLock lock(&mutex_);
  tasks_.push_back(std::move(task));
}

std::function<void()> JournalTaskQueue::Take() {
  const auto ready = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return stopping_ || !tasks_.empty();
  };
  absl::MutexLock lock(&mutex_, absl::Condition(&ready));
  if (tasks_.empty()) return nullptr;
  std::function<void()> task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace errsift

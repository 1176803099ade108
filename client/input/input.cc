#include "client/input/input.h"

#include <unistd.h>

#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "client/input/chunk_source.h"
#include "client/input/decode.h"
#include "core/base/status.h"

namespace errsift {
namespace {

struct SizedInput {
  InputPath place;
  std::optional<uint64_t> size;
};

absl::StatusOr<std::vector<SizedInput>> FindInputs(std::span<const std::string> paths) {
  std::vector<SizedInput> inputs;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(std::vector<InputPath> listed, ListInputs(path));
    if (listed.empty()) return absl::NotFoundError(path + ": the folder holds no files");
    for (InputPath& input : listed) {
      // Opening a named pipe to test it would end its writer.
      struct stat status{};
      const char* name = input.path.c_str();
      const bool usable = input.path == "-" ? fstat(STDIN_FILENO, &status) == 0
                                            : stat(name, &status) == 0 && access(name, R_OK) == 0;
      if (!usable) return NamePath(input.path, FileError("cannot be opened"));
      inputs.push_back({std::move(input)});
      if (S_ISREG(status.st_mode)) inputs.back().size = status.st_size;
    }
  }
  return inputs;
}

// Workers take turns to claim a chunk, and then work on it side by side. For a pipe or compressed
// file, claiming is reading, which so overlaps the others' work.
class InputRun {
 public:
  InputRun(std::vector<SizedInput> inputs, const Layouts& layouts, const InputOptions& options,
           ChunkSink sink, std::optional<ChunkSink> in_order)
      : inputs_(std::move(inputs)),
        layouts_(layouts),
        options_(options),
        sink_(sink),
        in_order_(in_order) {
    for (const SizedInput& input : inputs_) total_bytes_ += input.size.value_or(0);
    if (!std::ranges::all_of(inputs_, [](auto& input) { return input.size.has_value(); })) {
      total_bytes_ = 0;
    }
  }

  void Work(int worker) {
    const absl::Status status = WorkUntilDone(worker);
    if (status.ok()) return;
    const absl::MutexLock lock(&turn_mutex_);
    status_.Update(status);
    stop_ = true;
  }

  absl::Status status() {
    const absl::MutexLock lock(&turn_mutex_);
    return status_;
  }

 private:
  absl::Status WorkUntilDone(int worker) {
    ClaimedChunk claimed;
    for (InputChunk chunk;;) {
      ASSIGN_OR_RETURN(const bool found, Claim(claimed, chunk));
      if (!found) return absl::OkStatus();
      RETURN_IF_ERROR(NamePath(chunk.path, claimed.Load()));
      chunk.text = claimed.buffer.text();
      if (stop_) return absl::OkStatus();
      RETURN_IF_ERROR(sink_(worker, chunk));
      if (in_order_) {
        AwaitTurn(chunk.index);
        if (stop_) return absl::OkStatus();
        RETURN_IF_ERROR((*in_order_)(worker, chunk));
        PassTurn();
      }
      // One huge record must not leave every worker with a buffer of its size.
      if (chunk.text.size() > options_.chunk_bytes + kMaxRecordBytes) claimed.buffer = {};
    }
  }

  absl::StatusOr<bool> Claim(ClaimedChunk& claimed, InputChunk& chunk) {
    const absl::MutexLock lock(&claim_mutex_);
    for (; current_ < inputs_.size() && !stop_; ++current_) {
      const InputPath& input = inputs_[current_].place;
      const absl::StatusOr<bool> found = ClaimFrom(input.path, claimed);
      if (absl::IsFailedPrecondition(found.status()) && input.in_folder && options_.note) {
        options_.note("skipped " + std::string(NamePath(input.path, found.status()).message()));
      } else if (!found.ok()) {
        stop_ = true;
        return NamePath(input.path, found.status());
      } else if (*found) {
        chunk = {{}, claimed.layout, input.path, next_index_++, claimed.now_ms};
        if (options_.progress) {
          const uint64_t done = bytes_before_ + source_->bytes_done();
          options_.progress(total_bytes_ == 0 ? done : std::min(done, total_bytes_), total_bytes_);
        }
        return true;
      }
      bytes_before_ += source_ ? source_->bytes_done() : inputs_[current_].size.value_or(0);
      source_ = nullptr;
    }
    return false;
  }

  absl::StatusOr<bool> ClaimFrom(const std::string& path, ClaimedChunk& claimed)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(claim_mutex_) {
    if (source_ == nullptr) {
      ASSIGN_OR_RETURN(source_, ChunkSource::Open(path, layouts_, options_));
    }
    return source_->Next(claimed, stop_);
  }

  void AwaitTurn(uint64_t index) {
    const auto ready = [&]() ABSL_SHARED_LOCKS_REQUIRED(turn_mutex_) {
      return turn_ == index || !status_.ok();
    };
    const absl::MutexLock lock(&turn_mutex_, absl::Condition(&ready));
  }

  void PassTurn() {
    const absl::MutexLock lock(&turn_mutex_);
    ++turn_;
  }

  const std::vector<SizedInput> inputs_;
  const Layouts& layouts_;
  const InputOptions& options_;
  const ChunkSink sink_;
  const std::optional<ChunkSink> in_order_;
  uint64_t total_bytes_ = 0;
  std::atomic<bool> stop_ = false;

  absl::Mutex claim_mutex_;
  size_t current_ ABSL_GUARDED_BY(claim_mutex_) = 0;
  std::unique_ptr<ChunkSource> source_ ABSL_GUARDED_BY(claim_mutex_);
  uint64_t next_index_ ABSL_GUARDED_BY(claim_mutex_) = 0;
  uint64_t bytes_before_ ABSL_GUARDED_BY(claim_mutex_) = 0;

  absl::Mutex turn_mutex_;
  uint64_t turn_ ABSL_GUARDED_BY(turn_mutex_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(turn_mutex_);
};

}  // namespace

absl::Status ForEachChunk(std::span<const std::string> paths, const Layouts& layouts,
                          const InputOptions& options, ChunkSink sink,
                          std::optional<ChunkSink> in_order) {
  RETURN_IF_ERROR(layouts.Open(options.layout).status());
  RETURN_IF_ERROR(CheckEncoding(options.encoding));
  ASSIGN_OR_RETURN(std::vector<SizedInput> inputs, FindInputs(paths));
  InputRun run(std::move(inputs), layouts, options, sink, in_order);
  {
    std::vector<std::jthread> others;
    for (int worker = 1; worker < options.threads; ++worker) {
      others.emplace_back([&run, worker] { run.Work(worker); });
    }
    run.Work(0);
  }
  return run.status();
}

}  // namespace errsift

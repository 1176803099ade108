#include "server/logs/chunk_counter.h"

#include <limits>
#include <utility>

#include "core/base/status.h"
#include "errsift/store/v1/table.pb.h"
#include "server/logs/logs_part.h"

namespace errsift {
namespace {

// Small beside the memory budget, so that a fold comes before any overflow.
constexpr size_t kFlushBytes = size_t{4} << 20;

}  // namespace

ChunkCounter::ChunkCounter(std::shared_ptr<Tenant> tenant, int64_t now_ms, bool all_samples)
    : tenant_(std::move(tenant)),
      settings_(tenant_->settings()),
      bench_(settings_->BorrowWorkbench()),
      options_{.min_level = settings_->min_level(),
               .now_ms = now_ms,
               .first_samples_only = !all_samples} {
  // Another worker's fold may drop a template before this one's delta lands, and the chunks are
  // gone by then. So every delta spells its templates out.
  options_.know = [&logs = tenant_->part<LogsPart>()](uint64_t id) {
    KnownTemplate known = logs.Know(id);
    known.known = false;
    return known;
  };
}

absl::Status ChunkCounter::Add(std::string_view chunk, std::string_view layout,
                               const ReadOptions& options, const RecordDefaults& defaults) {
  ASSIGN_OR_RETURN(RecordReader* const reader, bench_->Reader(layout));
  if (!collector_) {
    collector_.emplace(*settings_->rules(), options_)
        .AllowSamples(std::numeric_limits<size_t>::max());
  }
  Collector& collector = *collector_;
  collector.Begin(bench_->extractor(), defaults);
  reader->Read(chunk, options, [&collector](const Record& record) { collector.Add(record); });
  return collector.bytes() < kFlushBytes ? absl::OkStatus() : Flush();
}

absl::Status ChunkCounter::Flush() {
  if (!collector_) return absl::OkStatus();
  store::v1::TableEntry entry;
  collector_->Finish(*entry.mutable_delta());
  collector_.reset();
  tenant_->part<LogsPart>().FoldIfCrowded(*tenant_);
  return tenant_->Commit(LogsPart::kId, entry.SerializeAsString()).status();
}

}  // namespace errsift

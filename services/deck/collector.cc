#include "services/deck/collector.h"

#include <algorithm>
#include <optional>
#include <string>

#include "services/common/app_store.h"
#include "services/common/uptime.h"
#include "services/deck/postgres/removal.h"

namespace yearworm::deck {
namespace {

// Leaves the database to the calls for a moment.
constexpr absl::Duration kRestBetweenBatches = absl::Milliseconds(10);
constexpr absl::Duration kLongestRest = absl::Minutes(1);

prometheus::Counter& Collected(Metrics& metrics, const std::string& kind) {
  return metrics.Counter("yearworm_deck_collected_total",
                         "Revisions and songs that were removed since no match needs them.",
                         {{"kind", kind}});
}

}  // namespace

Collector::Collector(absl::Duration keep, Metrics& metrics)
    : keep_(keep),
      revisions_(&Collected(metrics, "revision")),
      songs_(&Collected(metrics, "song")) {}

absl::Duration Collector::operator()(Connection& connection) {
  if (ClearDeletedApp(connection, "deck", ClearSomeOfApp).value_or(false))
    return kRestBetweenBatches;
  if (Uptime() >= next_batch_) {
    const std::optional<Usage> freed = CollectBatch(connection, keep_).value_or(std::nullopt);
    next_batch_ = Uptime() + (freed ? kRestBetweenBatches : std::min(keep_ / 10, kLongestRest));
    revisions_->Increment(static_cast<double>(freed.value_or(Usage()).revisions));
    songs_->Increment(static_cast<double>(freed.value_or(Usage()).songs));
  }
  return std::min(next_batch_ - Uptime(), absl::Seconds(1));
}

}  // namespace yearworm::deck

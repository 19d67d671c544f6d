// Removes the revisions that have expired, their songs, and the decks of deleted apps.
#ifndef YEARWORM_SERVICES_DECK_COLLECTOR_H_
#define YEARWORM_SERVICES_DECK_COLLECTOR_H_

#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/common/metrics.h"

namespace yearworm::deck {

// The round of a Chore, of which every replica has one. postgres/leases.h says what `keep` means.
class Collector {
 public:
  // `metrics` must outlive the collector.
  Collector(absl::Duration keep, Metrics& metrics);

  absl::Duration operator()(Connection& connection);

 private:
  absl::Duration keep_;
  prometheus::Counter* revisions_;
  prometheus::Counter* songs_;
  // An uptime.
  absl::Duration next_batch_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_COLLECTOR_H_

// What every game replica does in the background for the apps and the decks.
#ifndef YEARWORM_SERVICES_GAME_PLATFORM_HOUSEKEEPING_H_
#define YEARWORM_SERVICES_GAME_PLATFORM_HOUSEKEEPING_H_

#include <functional>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "yearworm/deck/v1/report.pb.h"

namespace yearworm::game {

struct Housekeeping {
  // The round of a Chore. It sums up usage, lets events expire, passes figures and reports on to
  // the deck service, and removes what deleted apps own.
  absl::Duration operator()(Connection& connection) const;

  absl::Duration keep_events;
  // It blocks until the deck service has answered.
  std::function<absl::Status(const deck::v1::RecordPlaysRequest&)> record_plays;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_PLATFORM_HOUSEKEEPING_H_

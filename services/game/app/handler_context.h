// What the functions for the calls work with.
#ifndef YEARWORM_SERVICES_GAME_APP_HANDLER_CONTEXT_H_
#define YEARWORM_SERVICES_GAME_APP_HANDLER_CONTEXT_H_

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "services/game/app/admission_control.h"
#include "services/game/app/join_codes.h"
#include "services/game/app/long_polls.h"
#include "services/game/match/match_cache.h"

namespace yearworm::game {

// One for each replica. It lasts as long as the scheduler runs.
struct HandlerContext {
  HandlerContext(MatchCache& cache, const Apps& apps, AdmissionOptions options, int max_streams)
      : matches(cache),
        shared(cache.context()),
        admission(shared.scheduler, apps, options),
        stream_places(max_streams, kItemAllowance) {
    shared.admit_row = std::bind_front(&AdmissionControl::AdmitRow, &admission);
  }

  MatchCache& matches;
  MatchContext& shared;
  AdmissionControl admission;
  JoinCodes join_codes{matches};

  // A place for each stream and each waiting read, by network address.
  FairPool stream_places;
  LongPolls long_polls{shared, stream_places};

  // A place for each erasure that is under way, which may hold many rows in memory.
  FairPool erasures{/*capacity=*/8, /*allowance=*/1};
  // Those who wait for a card's preview, by match and draw. They share one look-up.
  std::map<std::pair<std::string, int>, std::vector<std::function<void(const Preview&)>>>
      preview_waiters;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_HANDLER_CONTEXT_H_

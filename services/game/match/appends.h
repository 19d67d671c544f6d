// Works out what has to be committed together with a row.
#ifndef YEARWORM_SERVICES_GAME_MATCH_APPENDS_H_
#define YEARWORM_SERVICES_GAME_MATCH_APPENDS_H_

#include <string>

#include "services/game/match/event_feed.h"
#include "services/game/match/match_log.h"
#include "services/game/rules/feedback.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

// The next row of the match that is `before` at `after`. The caller adds the receipt and the basis.
Append AppendFor(const Position& after, const rules::State& before, stored::Outcome outcome,
                 uint64_t fingerprint);

// Adds what goes with a later row of the same commit. Such a row only joins or answers.
void AddLaterRow(Append later, Append& append);

// For a player's report. `reporter` tells them from the others in the match.
NewReport ReportFor(const rules::State& state, const rules::SongReport& report,
                    absl::string_view reporter, absl::Time now);

// What PostgreSQL keeps for a row of the log, the index included.
inline int StoredBytes(const stored::Outcome& row) {
  return 128 + static_cast<int>(row.ByteSizeLong());
}

// The group under which a match's standings are kept.
std::string StandingsGroupId(const stored::Ownership& ownership);

// Null if the row has no event of that kind.
const v1::Event* FindEvent(const stored::Outcome& outcome, v1::Event::KindCase kind);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_APPENDS_H_

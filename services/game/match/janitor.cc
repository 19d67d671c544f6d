#include "services/game/match/janitor.h"

#include <algorithm>

namespace yearworm::game {
namespace {

using MatchIds = std::vector<std::string>;
using Find = void (MatchDirectory::*)(absl::Duration, int, Done<MatchIds>);
// Deals with one match, and then calls the function that it is given.
using Handle = void (*)(MatchCache&, const std::string&, absl::Duration age,
                        const Scheduler::Task&);

constexpr int kMatchesPerRound = 100;

// Runs `find` again and again, and gives each match that it returns to `handle`. Rounds follow each
// other quickly while there is a backlog, and otherwise often enough for a limit of `age`. A match
// for which `handle` fails is found again in the next round.
void Repeat(MatchCache& matches, absl::Duration age, Find find, Handle handle) {
  const auto on_found = [=, &matches](const absl::StatusOr<MatchIds>& found) {
    const MatchIds ids = found.value_or(MatchIds());
    const absl::Duration pause = ids.size() == kMatchesPerRound
                                     ? absl::Milliseconds(250)
                                     : std::min(age / 2, absl::Minutes(1));
    const Scheduler::Task count_down = [=, &matches,
                                        left = std::make_shared<size_t>(ids.size() + 1)] {
      if (--*left > 0) return;
      matches.context().scheduler.After(pause,
                                        [=, &matches] { Repeat(matches, age, find, handle); });
    };
    for (const std::string& id : ids) handle(matches, id, age, count_down);
    count_down();
  };
  (matches.context().directory.*find)(age, kMatchesPerRound, on_found);
}

void Delete(MatchCache& matches, const std::string& id, absl::Duration /*age*/,
            const Scheduler::Task& done) {
  matches.Delete(id, [done](const auto&) { done(); });
}

// A lobby is ended before it is deleted, so that nobody can start it meanwhile.
void Expire(MatchCache& matches, const std::string& id, absl::Duration age,
            const Scheduler::Task& done) {
  const auto delete_if_unplayed = [=, &matches](const absl::StatusOr<Accepted>& ended) {
    ended.ok() && !rules::IsStarted(ended->match->state()) ? Delete(matches, id, age, done)
                                                           : done();
  };
  matches.Submit(id, CommandRequest{.requester = {.trusted = true},
                                    .command = {.action = rules::End{v1::END_REASON_EXPIRED, age}},
                                    .done = delete_if_unplayed});
}

}  // namespace

void StartJanitor(MatchCache& matches, const JanitorOptions& options) {
  if (options.idle_match_seconds > 0) {
    Repeat(matches, absl::Seconds(options.idle_match_seconds), &MatchDirectory::FindIdleMatches,
           Expire);
  }
  if (options.retention_seconds == 0) return;
  Repeat(matches, absl::Seconds(options.retention_seconds), &MatchDirectory::FindOldMatches,
         Delete);
}

}  // namespace yearworm::game

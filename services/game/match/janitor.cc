#include "services/game/match/janitor.h"

#include <algorithm>

namespace yearworm::game {
namespace {

using MatchIds = std::vector<std::string>;
using Find = void (MatchDirectory::*)(absl::Duration, int, int, Done<MatchIds>);
// Hears whether the match was dealt with, and so will not be found again.
using Handled = std::function<void(bool)>;
using Handle = void (*)(MatchCache&, const std::string&, absl::Duration age, const Handled&);

constexpr int kMatchesPerRound = 100;

// Runs `find` again and again, and gives each match that it returns to `handle`. Rounds follow each
// other quickly while there is a backlog, and otherwise often enough for a limit of `age`. The
// matches for which `handle` fails are skipped until the backlog's end, so that they hide no
// others.
void Repeat(MatchCache& matches, absl::Duration age, Find find, Handle handle, int skip = 0) {
  const auto on_found = [=, &matches](const absl::StatusOr<MatchIds>& found) {
    const MatchIds ids = found.value_or(MatchIds());
    struct Round {
      size_t left;
      int failures;
    };
    const Handled count_down = [=, &matches, has_more = ids.size() == kMatchesPerRound,
                                round = std::make_shared<Round>(Round{ids.size() + 1, skip})](
                                   bool handled) {
      if (!handled) ++round->failures;
      if (--round->left > 0) return;
      matches.context().scheduler.After(
          has_more ? absl::Milliseconds(250) : std::min(age / 2, absl::Minutes(1)),
          [=, &matches] { Repeat(matches, age, find, handle, has_more ? round->failures : 0); });
    };
    for (const std::string& id : ids) handle(matches, id, age, count_down);
    count_down(true);
  };
  (matches.context().directory.*find)(age, skip, kMatchesPerRound, on_found);
}

void Delete(MatchCache& matches, const std::string& id, absl::Duration /*age*/,
            const Handled& done) {
  matches.Delete(id, [done](const absl::StatusOr<bool>& existed) { done(existed.ok()); });
}

// A lobby is ended before it is deleted, so that nobody can start it meanwhile.
void Expire(MatchCache& matches, const std::string& id, absl::Duration age, const Handled& done) {
  const auto delete_if_unplayed = [=, &matches](const absl::StatusOr<Accepted>& ended) {
    ended.ok() && !rules::IsStarted(ended->match->state()) ? Delete(matches, id, age, done)
                                                           : done(ended.ok());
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

#include "services/game/live/janitor.h"

#include "api/refusal.h"
#include "services/game/log/directory.h"

namespace yearworm::game {
namespace {

using MatchIds = absl::StatusOr<std::vector<std::string>>;

constexpr int kMatchesPerRound = 100;

// Runs `find` again and again, and gives each match that it returns to `handle`. Rounds follow each
// other quickly while there is a backlog, and otherwise often enough for a limit of `age`.
void Repeat(MatchCache& matches, absl::Duration age,
            const std::function<MatchIds(Connection&)>& find,
            const std::function<void(const std::string&)>& handle) {
  matches.context().store.Run(find, [&matches, age, find, handle](const MatchIds& ids) {
    if (ids.ok()) {
      for (const std::string& id : *ids) handle(id);
    }
    const bool more = ids.ok() && ids->size() == kMatchesPerRound;
    const absl::Duration pause =
        more ? absl::Milliseconds(250) : std::min(age / 2, absl::Minutes(1));
    matches.context().loop.After(
        pause, [&matches, age, find, handle] { Repeat(matches, age, find, handle); });
  });
}

MatchIds EraseOldMatches(Connection& connection, absl::Duration retention) {
  ASSIGN_OR_RETURN(auto ids, FindOldMatches(connection, retention, kMatchesPerRound));
  for (const std::string& id : ids) RETURN_IF_ERROR(EraseMatch(connection, id).status());
  return ids;
}

}  // namespace

void StartJanitor(MatchCache& matches, const JanitorOptions& options) {
  const absl::Duration idle = absl::Seconds(options.idle_match_seconds);
  Repeat(
      matches, idle,
      [idle](Connection& connection) {
        return FindIdleMatches(connection, idle, kMatchesPerRound);
      },
      [&matches](const std::string& id) {
        // One that fails is found again in the next round.
        matches.Submit(id, CommandRequest{.caller = {.trusted = true},
                                          .command = {.action = rules::End{v1::END_REASON_EXPIRED}},
                                          .done = [](const auto&) {}});
      });
  if (options.retention_seconds == 0) return;
  const absl::Duration retention = absl::Seconds(options.retention_seconds);
  Repeat(
      matches, retention,
      [retention](Connection& connection) { return EraseOldMatches(connection, retention); },
      [&matches](const std::string& id) { matches.NoteErased(id); });
}

}  // namespace yearworm::game

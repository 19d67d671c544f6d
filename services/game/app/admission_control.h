// Who may make the calls that no access token guards: creating, joining, operating, and an
// app's own. And how much a caller may have stored.
#ifndef YEARWORM_SERVICES_GAME_APP_ADMISSION_CONTROL_H_
#define YEARWORM_SERVICES_GAME_APP_ADMISSION_CONTROL_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/caller.h"
#include "services/common/credentials.h"
#include "services/common/server/scheduler.h"
#include "services/game/app/code_guesses.h"
#include "services/game/app/rate_limiter.h"
#include "services/game/match/match_directory.h"
#include "services/game/match/match_request.h"

namespace yearworm::game {

struct AdmissionOptions {
  // Whether a match needs no key, as long as the environment has none.
  bool open_to_all = false;
  int creates_per_minute = 600;
  int failed_joins_per_minute = 60;
  int address_megabytes_per_day = 1024;
};

// The refusal of a request whose group is missing or cannot be used.
absl::Status BadGroup(absl::string_view message);

absl::Status RequireAdmin(const Caller& caller);
// Refuses anyone who lacks an app's secret key.
absl::Status RequireApp(const Caller& caller);

// The caller as someone whom the app has already let in.
Requester AsTrusted(const Caller& caller);
// AsTrusted() for someone who creates or joins a match, perhaps with a secret key.
Requester AsNewcomer(const Caller& caller);
// The caller as an app, if they have its secret key, and otherwise as the holder of an access
// token. The match itself then checks either.
Requester AsMember(const Caller& caller);
// AsTrusted() for an operator, and otherwise AsMember().
Requester AsReader(const Caller& caller);

// Rates are counted by each replica for itself.
class AdmissionControl {
 public:
  // `apps` may change between calls.
  AdmissionControl(const Scheduler& scheduler, const Apps& apps, AdmissionOptions options);

  // Whether a new match needs an app key, even if there is none.
  bool RequiresKeys() const {
    return apps_.has_environment_keys() || (apps_.has_had_keys() && !options_.open_to_all);
  }

  // Whom a match of this caller's belongs to. `group` may be empty.
  absl::StatusOr<stored::Ownership> OwnershipFor(const Caller& caller,
                                                 const std::string& group) const;
  // What the caller may ask about: anything of the app whose secret key they have, and otherwise
  // only a group whose secret they know.
  absl::StatusOr<Scope> ScopeFor(const Caller& caller, const std::string& group,
                                 const std::string& person_id) const;

  // Counts a new match against the rate of the app whose secret key the caller has, or else against
  // that of their address.
  absl::Status ChargeCreate(const Caller& caller);
  // Takes that back, when no match came of it.
  void RefundCreate(const Caller& caller);
  // 0 if there is no limit.
  int MaxLiveMatches(const std::string& app) const;

  // Refuses a guess by a caller who has tried too many wrong codes.
  absl::Status AdmitJoin(const Caller& caller, const TypedCode& code) const;
  void CountFailedJoin(const Caller& caller);
  // The caller has used this code, or has been given it.
  void NoteRightCode(const Caller& caller, const std::string& code);

  // Counts a report of a song against the rate of the caller's address or app.
  absl::Status ChargeReport(const Caller& caller);

  // For MatchContext::admit_row. Refuses to begin a match of an app that is suspended or has no
  // key, and counts the row against the budget of the caller's address.
  absl::Status AdmitRow(const CommandRequest& request, const stored::Ownership& ownership,
                        const stored::Outcome& row);

 private:
  // The limiter of a create, and what it counts by.
  std::pair<RateLimiter&, const std::string&> CreateRate(const Caller& caller);
  absl::Status CheckMayBegin(const rules::Command& command,
                             const stored::Ownership& ownership) const;

  const Scheduler& scheduler_;
  const AdmissionOptions options_;
  const Apps& apps_;
  RateLimiter creates_;
  CodeGuesses guesses_;
  // Settings have a smaller budget of their own, so that a flood of them stops nobody's moves.
  RateLimiter settings_bytes_;
  RateLimiter play_bytes_;
  RateLimiter reports_{5000, absl::Hours(1)};
  absl::flat_hash_map<std::string, RateLimiter> app_creates_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_ADMISSION_CONTROL_H_

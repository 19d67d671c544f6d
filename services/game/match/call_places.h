// Bounds the calls that wait in one queue of one match.
#ifndef YEARWORM_SERVICES_GAME_MATCH_CALL_PLACES_H_
#define YEARWORM_SERVICES_GAME_MATCH_CALL_PLACES_H_

#include <string>

#include "absl/status/statusor.h"
#include "services/common/fair_pool.h"
#include "services/common/server_refusals.h"
#include "services/game/match/match_request.h"

namespace yearworm::game {

// The first 256 places go to anyone. Past those, a member (see MatchCopy::MemberOf) gets a place
// while it has fewer than 8, so that nobody can keep a player out.
class CallPlaces {
 public:
  struct Place {
    FairPool::Lease in_queue;
    FairPool::Lease in_replica;
  };

  // `waiting_calls` is the replica's pool, from which each place is taken as well.
  absl::StatusOr<Place> Take(FairPool& waiting_calls, const Requester& requester,
                             const std::string& member) {
    if (requester.has_place) return Place();
    Place place{queue_.Open(member), waiting_calls.Open(requester.account, member)};
    if (queue_.used() >= kOpenPlaces && place.in_queue.owner_amount() >= kPlacesForEach) {
      return Overloaded();
    }
    if (!place.in_replica.Resize(1)) return Overloaded();
    place.in_queue.Force(1);
    return place;
  }

 private:
  static constexpr size_t kOpenPlaces = 256;
  static constexpr size_t kPlacesForEach = 8;
  // It only counts.
  FairPool queue_{0, 0};
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_CALL_PLACES_H_

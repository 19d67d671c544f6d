// The statements that change a deck. Any function can fail as Connection::Query does.
//
// A change is worked out from a deck's current revision with nothing locked. One statement then
// writes it, if that revision is still the current one and the owner's quota has room. Otherwise it
// writes nothing, and gives LostRace() or DECK_QUOTA_EXCEEDED.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_PUBLISHING_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_PUBLISHING_H_

#include <functional>
#include <string>
#include <vector>

#include "services/deck/owner.h"
#include "services/deck/postgres/songs.h"

namespace yearworm::deck {

struct NewClip {
  int position;
  int64_t id;
  // It has passed CheckClip().
  const v1::Clip* clip;
};

struct DeckChange {
  std::string name;
  // The deck's current revision. 0 if the owner has no deck of that name.
  int64_t replaces = 0;
  Revision revision;
  // Whether the revision's first songs were stored with AddToDraft().
  bool has_draft = false;
  // Normalised, and with their ids. They are in the revision and in those after it.
  std::vector<StoredSong> songs;
  std::vector<NewClip> clips;
  // The positions whose songs, and whose clips, are left out from this revision on.
  std::vector<int> retired_songs;
  std::vector<int> retired_clips;
};

// Stores the change's songs ahead of its revision, for an import that is too large for one
// statement. Nobody sees them until Publish(). They count against the quota at once.
absl::Status AddToDraft(Connection& connection, const Owner& owner, const DeckChange& change);

// Stores the revision, and makes it the deck's current one.
absl::StatusOr<v1::Deck> Publish(Connection& connection, const Owner& owner,
                                 const DeckChange& change);

// Leaves the deck's revisions, and gives whether `app` had a deck of that name.
absl::StatusOr<bool> Unpublish(Connection& connection, const std::string& app,
                               absl::string_view name);

absl::Status LostRace();

// Runs `attempt` again for as long as it loses to other changes, within reason.
absl::Status RetryRaces(const std::function<absl::Status()>& attempt);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_PUBLISHING_H_

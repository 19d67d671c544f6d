// The deck "builtin", which every database starts with.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_BUILTIN_DECK_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_BUILTIN_DECK_H_

#include <vector>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// The songs of builtin.tsv, normalised.
absl::StatusOr<std::vector<v1::Song>> BuiltinSongs();

// Stores them, unless this database has had them. One that got them without their labels (tags,
// explicit marks and other spellings) gets those once, unless its owner has changed the deck.
// Replicas may do all this at the same time.
absl::Status SeedBuiltinDeck(Connection& connection);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_BUILTIN_DECK_H_

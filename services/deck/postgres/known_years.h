// Settles doubtful years by what the server's other decks say.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_KNOWN_YEARS_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_KNOWN_YEARS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "services/common/database.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// Gives each of the doubtful `songs` the year that the decks which `app` can play agree on, and
// clears its doubt. The deck that the songs are meant for, `deck`, has no vote. Can fail as
// Connection::Query does.
absl::Status MendYears(Connection& connection, const std::string& app, absl::string_view deck,
                       const std::vector<v1::Song*>& songs);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_KNOWN_YEARS_H_

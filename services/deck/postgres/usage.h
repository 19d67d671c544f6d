// Counts what each app has stored, and holds it to its quota. The shared decks are not counted. Any
// function can fail as Connection::Query does.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_USAGE_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_USAGE_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "services/common/database.h"
#include "services/deck/owner.h"

namespace yearworm::deck {

struct Usage {
  int64_t decks = 0;
  int64_t revisions = 0;
  int64_t songs = 0;
  int64_t bytes = 0;
};

// The most that an owner may have stored already, and still add `added`.
Usage RoomFor(const Quota& quota, const Usage& added);

// Refuses with DECK_QUOTA_EXCEEDED if `used` is more than that.
absl::Status CheckQuota(const Quota& quota, const Usage& used, const Usage& added);

// The same for what the owner has stored now. It only saves work: the statement that writes
// decides.
absl::Status CheckRoom(Connection& connection, const Owner& owner, const Usage& added);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_USAGE_H_

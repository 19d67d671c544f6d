// Which of a home's saved seats have a terminal, so that `play --resume` returns to one that has
// lost its own.
#ifndef YEARWORM_CLIENT_CLI_SEAT_CLAIM_H_
#define YEARWORM_CLIENT_CLI_SEAT_CLAIM_H_

#include <string>

#include "client/cli/saved_matches.h"
#include "client/launcher/files.h"

namespace yearworm::client {

// Says, for as long as it exists, that a terminal plays with one access token. It is a locked file
// in the match's folder. A claim that cannot be written is only a lost hint.
class SeatClaim {
 public:
  SeatClaim() = default;
  SeatClaim(const SavedMatches& saved, const std::string& match_id, int access_id);
  SeatClaim& operator=(SeatClaim&& other) noexcept;
  ~SeatClaim();

 private:
  File file_;
};

// In the order in which --resume prefers them.
enum class SeatUse {
  kAbandoned,  // Its terminal was killed.
  kQuit,
  kNeverPlayed,
  kInUse,
};

SeatUse UseOfSeat(const SavedMatches& saved, const std::string& match_id, int access_id);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_SEAT_CLAIM_H_

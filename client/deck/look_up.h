// Looks many songs up, showing progress on standard error.
#ifndef YEARWORM_CLIENT_DECK_LOOK_UP_H_
#define YEARWORM_CLIENT_DECK_LOOK_UP_H_

#include <vector>

#include "absl/status/statusor.h"
#include "client/deck/deck_client.h"

namespace yearworm::client {

// A finding for each song. The server remembers them, so a second run resumes the first. If the
// music services stop answering, the remaining songs get a `problem` without being asked about.
absl::StatusOr<std::vector<deck::v1::SongFinding>> LookUpAll(
    const DeckClient& decks, const google::protobuf::RepeatedPtrField<deck::v1::Song>& songs,
    bool refresh);

// Whether a service that did not answer might have known the year.
bool IsUnanswered(const deck::v1::SongFinding& finding);

// Fails with LOOKUP_INCOMPLETE, saying how to resume, if any finding is unanswered.
absl::Status CheckAnswered(const std::vector<deck::v1::SongFinding>& findings);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_LOOK_UP_H_

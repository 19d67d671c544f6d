// One entry of a library: a file, or a song on a music server.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_TRACK_H_
#define YEARWORM_CLIENT_DECK_MUSIC_TRACK_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/launcher/files.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::client {

struct TaggedFile {
  // Its song has year 0 if the tags give none. Its fingerprint has no `cut`.
  deck::v1::AudioFile audio;
  absl::Duration length;
};

// Its functions may run on any thread. They fail with a sentence for the report, or with
// UNAVAILABLE if the whole import has to stop.
struct Track {
  // For a report. Any bytes.
  std::string name;
  // Empty: it is not audio.
  std::function<absl::StatusOr<TaggedFile>()> read_tags;
  // Gives all of its audio.
  std::function<absl::StatusOr<File>()> open;
};

// Calls a function for each track of a library, until that fails.
using VisitTrack = std::function<absl::Status(Track)>;

// For the parts of a FileFingerprint.
std::string FingerprintOf(const std::string& bytes);

// The first year in a date of any spelling. 0 if it has none.
int YearIn(const std::string& date);

// Gives the song the older of the two years that are not 0.
void SetYears(int album_year, int original_year, deck::v1::AudioFile& audio);

// Adds those of `genres`, which semicolons part, that fit.
void AddGenres(const std::string& genres, deck::v1::Song& song);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_TRACK_H_

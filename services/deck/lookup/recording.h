// Tells a song from the covers, karaoke tracks and namesakes that a search finds. Pure.
#ifndef YEARWORM_SERVICES_DECK_LOOKUP_RECORDING_H_
#define YEARWORM_SERVICES_DECK_LOOKUP_RECORDING_H_

#include <optional>
#include <string>
#include <vector>

#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// One result of a search. What a service does not say is empty or 0.
struct Recording {
  std::string title;
  // The whole credit, and its first artist where the service lists them apart.
  std::string credit;
  std::string first_artist;
  std::string album;
  // What sets it apart from others of its name, such as "live, 1986".
  std::string remark;
  int year = 0;
  // "deezer:ID" or "itunes:ID".
  std::string source;
  std::string preview_url;
  // Whether its lyrics are explicit, if the service knows.
  std::optional<bool> explicit_lyrics;
  // Whether it was found by the song's ISRC, the code of one recording.
  bool by_isrc = false;
};

enum class Likeness {
  // Another song, another artist, or an imitation.
  kNone,
  // The artist's own live recording, remix or demo.
  kOtherVersion,
  kSame,
};

Likeness Compare(const v1::Song& song, const Recording& recording);

// The oldest year of the recordings that are the song, or 0.
int OldestYear(const v1::Song& song, const std::vector<Recording>& recordings);

// True if any recording that is the song is explicit, since a link may lead to that one. False if
// none is, and one is known to be clean.
std::optional<bool> IsExplicit(const v1::Song& song, const std::vector<Recording>& recordings);

// The first with a preview that is the song, or else another version of it, or else null.
const Recording* BestPreview(const v1::Song& song, const std::vector<Recording>& recordings);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_LOOKUP_RECORDING_H_

// What makes a song fit for a deck, and what makes two songs the same. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_SONG_SONG_H_
#define YEARWORM_SERVICES_DECK_SONG_SONG_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

inline constexpr int kMinYear = 1000;
inline constexpr int kMaxYear = 2999;
inline constexpr size_t kMaxNameCharacters = 200;
inline constexpr size_t kMaxTagCharacters = 60;
// Of other titles, other artists, tags and links, each.
inline constexpr int kMaxListEntries = 20;

// Tidies a song's text (valid, composed UTF-8, single spaces, no control characters), puts its
// links into their plain forms, drops repeats from its lists, and fills in `main_artist` if empty,
// `qr_payload` and `qr_payload_is_search`. Keeps `song_id`. A second call changes nothing.
// Refuses with INVALID_ARGUMENT and BAD_SONG, or BAD_LINK and the form of link to paste.
absl::StatusOr<v1::Song> NormalizeSong(v1::Song song);

// Fills in `qr_payload` and `qr_payload_is_search` alone, for a normalised song stored without
// them.
void SetQrPayload(v1::Song& song);

// The link of the one recording that the song's QR code opens, at Spotify or Deezer. Empty if it
// opens a clip or something else.
absl::string_view TrackOf(const v1::Song& song);

// The same for a song's original, remaster and compilation track, whatever their years, case,
// accents and guests, unless their `disambiguation` differs. Valid UTF-8 without NUL, so fit for a
// text column or a cache key.
std::string DuplicateKey(const v1::Song& song);

// The same with all of the credit but its guests, which is the key of a song whose list of artists
// was not known for one. Empty if that is no other key.
std::string WholeCreditKey(const v1::Song& song);

// An International Standard Recording Code as NormalizeSong stores it: 12 capitals and digits,
// without dashes. Empty if `text` is none.
std::string NormalizeIsrc(absl::string_view text);

// A tag as NormalizeSong stores it: tidied and in lower case. Compare a filter's tags through this.
std::string NormalizeTag(absl::string_view tag);

// Whether `source` is "deezer:ID" or "itunes:ID", with an id of digits.
bool IsPreviewSource(absl::string_view source);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_SONG_SONG_H_

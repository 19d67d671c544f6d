#include "services/deck/lookup/recording.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/str_cat.h"
#include "services/common/text/song_names.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

bool ShareKey(const std::vector<std::string>& names, const std::vector<std::string>& others) {
  std::vector<std::string> keys;
  for (const std::string& name : names) {
    for (std::string& key : NameKeys(name)) keys.push_back(std::move(key));
  }
  return std::any_of(others.begin(), others.end(), [&](const std::string& other) {
    const std::vector<std::string> other_keys = NameKeys(other);
    return std::find_first_of(keys.begin(), keys.end(), other_keys.begin(), other_keys.end()) !=
           keys.end();
  });
}

size_t Count(absl::string_view words, absl::string_view phrase) {
  size_t count = 0;
  for (size_t at = words.find(phrase); at != words.npos; at = words.find(phrase, at + 1)) ++count;
  return count;
}

// Whether `text` has one of the phrases more often than the song's own title, as "Cover Me" does
// not.
bool Adds(absl::string_view text, const v1::Song& song,
          std::initializer_list<absl::string_view> phrases) {
  const std::string words = SpacedWords(text);
  const std::string own = SpacedWords(song.title());
  return std::any_of(phrases.begin(), phrases.end(), [&](absl::string_view phrase) {
    return Count(words, phrase) > Count(own, phrase);
  });
}

}  // namespace

Likeness Compare(const v1::Song& song, const Recording& recording) {
  std::vector<std::string> titles = {WithoutVersionSuffix(song.title())};
  titles.insert(titles.end(), song.other_titles().begin(), song.other_titles().end());
  std::vector<std::string> artists = {song.artist(), song.main_artist(),
                                      WithoutGuests(song.artist())};
  artists.insert(artists.end(), song.other_artists().begin(), song.other_artists().end());
  const bool same_title =
      ShareKey(titles, {recording.title, WithoutVersionSuffix(recording.title)});
  const bool same_artist = ShareKey(
      artists, {recording.credit, WithoutGuests(recording.credit), recording.first_artist});
  // An ISRC vouches for one name that is spelled otherwise. Codes are sometimes given out twice, so
  // it does not vouch for both.
  if (same_title + same_artist + recording.by_isrc < 2) return Likeness::kNone;

  // Makers of karaoke tracks often give the original artist as theirs.
  const std::string version = absl::StrCat(recording.title, " ", recording.remark);
  if (Adds(version, song, {" cover ", " instrumental ", " playback ", " lullaby ", " parody "}) ||
      Adds(absl::StrCat(version, " ", recording.album), song,
           {"karaok", " tribute ", " made famous ", " made popular ", " style of ",
            " originally performed ", " originally by ", " backing track", " sing along ",
            " cover version"})) {
    return Likeness::kNone;
  }
  return Adds(version, song,
              {" live ", " remix ", " demo ", " acoustic ", " unplugged ", " rehearsal ",
               " sped up ", " slowed ", " re recorded ", " rerecorded "})
             ? Likeness::kOtherVersion
             : Likeness::kSame;
}

int OldestYear(const v1::Song& song, const std::vector<Recording>& recordings) {
  int oldest = 0;
  for (const Recording& recording : recordings) {
    if (recording.year != 0 && (oldest == 0 || recording.year < oldest) &&
        Compare(song, recording) == Likeness::kSame) {
      oldest = recording.year;
    }
  }
  return oldest;
}

std::optional<bool> IsExplicit(const v1::Song& song, const std::vector<Recording>& recordings) {
  std::optional<bool> verdict;
  for (const Recording& recording : recordings) {
    if (!recording.explicit_lyrics || Compare(song, recording) != Likeness::kSame) continue;
    verdict = verdict.value_or(false) || *recording.explicit_lyrics;
  }
  return verdict;
}

const Recording* BestPreview(const v1::Song& song, const std::vector<Recording>& recordings) {
  const Recording* fallback = nullptr;
  for (const Recording& recording : recordings) {
    if (recording.preview_url.empty() || recording.source.empty()) continue;
    const Likeness likeness = Compare(song, recording);
    if (likeness == Likeness::kSame) return &recording;
    if (likeness == Likeness::kOtherVersion && fallback == nullptr) fallback = &recording;
  }
  return fallback;
}

}  // namespace yearworm::deck

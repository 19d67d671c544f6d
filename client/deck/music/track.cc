#include "client/deck/music/track.h"

#include <sodium.h>

#include <regex>

#include "absl/strings/str_split.h"

namespace yearworm::client {

std::string FingerprintOf(const std::string& bytes) {
  std::string hash(crypto_generichash_BYTES_MIN, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(hash.data()), hash.size(),
                     reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), nullptr,
                     0);
  return hash;
}

int YearIn(const std::string& date) {
  static const std::regex kYear("[12][0-9]{3}");
  std::smatch year;
  return std::regex_search(date, year, kYear) ? std::stoi(year.str()) : 0;
}

void SetYears(int album_year, int original_year, deck::v1::AudioFile& audio) {
  audio.set_year_is_original(original_year != 0 && (album_year == 0 || original_year < album_year));
  audio.mutable_song()->set_year(audio.year_is_original() ? original_year : album_year);
}

void AddGenres(const std::string& genres, deck::v1::Song& song) {
  constexpr size_t kMaxGenreBytes = 60;
  constexpr int kMaxGenres = 10;
  for (const absl::string_view genre : absl::StrSplit(genres, ';', absl::SkipWhitespace())) {
    if (genre.size() <= kMaxGenreBytes && song.tags_size() < kMaxGenres)
      song.add_tags(std::string(genre));
  }
}

}  // namespace yearworm::client

#include "services/deck/deal/deck_names.h"

#include <algorithm>
#include <bit>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "services/common/text/artist_lists.h"
#include "services/common/text/song_names.h"
#include "services/common/text/typos.h"
#include "services/deck/revision.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxLookalikes = 20;
constexpr size_t kShortestPart = 3;
// A slip takes away at most one character and brings another, each of up to three bytes.
constexpr int kBytesOfCharacter = 3;

uint64_t LettersIn(absl::string_view key) {
  uint64_t letters = 0;
  for (const unsigned char byte : key) letters |= uint64_t{1} << (byte % 64);
  return letters;
}

absl::string_view BeforeAnd(absl::string_view credit) {
  return credit.substr(0,
                       std::min({credit.find(" & "), credit.find(" and "), credit.find(" And ")}));
}

std::vector<std::string> TitleKeys(const v1::Song& song) {
  return {CoreTitleKey(song.title()), FoldName(WithoutVersionSuffix(song.title()))};
}

std::vector<std::string> ArtistKeys(const v1::Song& song) {
  return {FoldName(FirstListedArtist(song.main_artist())), FoldName(song.main_artist())};
}

}  // namespace

void NameIndex::Add(std::string key) {
  if (keys_.empty() || keys_.back() != key) keys_.push_back(std::move(key));
}

void NameIndex::Seal() {
  std::ranges::sort(keys_);
  keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
  keys_.shrink_to_fit();
  letters_.resize(keys_.size());
  std::ranges::transform(keys_, letters_.begin(), LettersIn);
}

size_t NameIndex::bytes() const {
  size_t bytes = keys_.size() * (sizeof(std::string) + sizeof(uint64_t));
  for (const std::string& key : keys_) bytes += key.size();
  return bytes;
}

void NameIndex::FindLookalikes(const std::vector<std::string>& own, bool longer,
                               google::protobuf::RepeatedPtrField<std::string>& found) const {
  for (auto name = own.begin(); name != own.end(); ++name) {
    if (std::find(own.begin(), name, *name) != name) continue;
    const uint64_t letters = LettersIn(*name);
    const size_t reach = SlipsAllowedIn(name->size()) * (IsAscii(*name) ? 1 : kBytesOfCharacter);
    for (size_t index = 0; index < keys_.size() && found.size() < kMaxLookalikes; ++index) {
      const size_t lacks = std::popcount(letters & ~letters_[index]);
      const size_t adds = std::popcount(letters_[index] & ~letters);
      if (lacks > reach && adds > 0) continue;
      const std::string& key = keys_[index];
      const bool alike = (adds == 0 && key.size() >= kShortestPart &&
                          (absl::StartsWith(*name, key) || absl::EndsWith(*name, key))) ||
                         (longer && lacks == 0 && absl::StartsWith(key, *name)) ||
                         (lacks <= reach && adds <= reach && key.size() <= name->size() + reach &&
                          name->size() <= key.size() + reach && IsTypoOf(*name, key));
      if (alike && std::ranges::count(own, key) + std::ranges::count(found, key) == 0)
        *found.Add() = key;
    }
  }
}

void DeckNames::Add(int position, const v1::Song& song) {
  const std::vector<std::string> title_keys = TitleKeys(song);
  by_position.resize(std::max<size_t>(by_position.size(), position + 1));
  Kinship& kinship = by_position[position];
  kinship.title = SongHash(title_keys[0]);
  if (!TrackOf(song).empty()) kinship.track = SongHash(TrackOf(song));
  if (song.disambiguation().empty()) {
    kinship.title_and_artist = SongHash(absl::StrCat(
        title_keys[0], "\t", FoldName(BeforeAnd(FirstListedArtist(song.main_artist())))));
  }
  for (const std::string& key : title_keys) titles.Add(key);
  for (const std::string& key : ArtistKeys(song)) artists.Add(key);
}

DeckNames::Kinship DeckNames::KinshipAt(int position) const {
  return position < std::ssize(by_position) ? by_position[position] : Kinship();
}

size_t DeckNames::bytes() const {
  return by_position.capacity() * sizeof(Kinship) + titles.bytes() + artists.bytes();
}

v1::Lookalikes LookalikesOf(const v1::Song& song, const std::vector<const DeckNames*>& decks) {
  std::vector<std::string> titles = TitleKeys(song);
  std::vector<std::string> artists = ArtistKeys(song);
  for (const std::string& title : song.other_titles()) titles.push_back(FoldName(title));
  for (const std::string& artist : song.other_artists()) artists.push_back(FoldName(artist));
  v1::Lookalikes lookalikes;
  for (const DeckNames* deck : decks) {
    deck->titles.FindLookalikes(titles, /*longer=*/false, *lookalikes.mutable_titles());
    deck->artists.FindLookalikes(artists, /*longer=*/true, *lookalikes.mutable_artists());
  }
  return lookalikes;
}

}  // namespace yearworm::deck

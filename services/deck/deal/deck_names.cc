#include "services/deck/deal/deck_names.h"

#include <algorithm>
#include <bit>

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
constexpr size_t kMapEntryBytes = 128;
// A slip takes away at most one character and brings another, each of up to three bytes.
constexpr int kBytesOfCharacter = 3;

uint64_t LettersIn(absl::string_view key) {
  uint64_t letters = 0;
  for (const unsigned char byte : key) letters |= uint64_t{1} << (byte % 64);
  return letters;
}

bool ComesFirst(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

absl::string_view BeforeAnd(absl::string_view credit) {
  return credit.substr(0,
                       std::min({credit.find(" & "), credit.find(" and "), credit.find(" And ")}));
}

std::vector<std::string> TitleKeys(const v1::Song& song) {
  return {CoreTitleKey(song.title()), FoldName(WithoutVersionSuffix(song.title()))};
}

std::string FirstNameKey(const v1::Song& song) {
  return FoldName(BeforeAnd(FirstListedArtist(song.main_artist())));
}

DeckNames::Kinship KinshipOf(const v1::Song& song, const std::string& core_title,
                             const std::string& first_name) {
  return {.track = TrackOf(song).empty() ? 0 : SongHash(TrackOf(song)),
          .title = SongHash(core_title),
          .title_and_artist = song.disambiguation().empty()
                                  ? SongHash(absl::StrCat(core_title, "\t", first_name))
                                  : 0};
}

// Adds a name, unless it is the song's own.
void AddLookalike(const std::string& key, const std::vector<std::string>& own,
                  google::protobuf::RepeatedPtrField<std::string>& found) {
  if (found.size() < kMaxLookalikes &&
      std::ranges::count(own, key) + std::ranges::count(found, key) == 0)
    *found.Add() = key;
}

// Adds those of `names` that are a typo of one of `own`, or that are `part`, which is a near miss
// too.
void AddNearMisses(const NameIndex& names, const std::vector<std::string>& own,
                   const std::string& part, bool with_typos,
                   google::protobuf::RepeatedPtrField<std::string>& found) {
  if (names.Has(part)) AddLookalike(part, own, found);
  for (auto name = own.begin(); with_typos && name != own.end(); ++name) {
    if (std::find(own.begin(), name, *name) != name) continue;
    for (const std::string& typo : names.TyposOf(*name)) AddLookalike(typo, own, found);
  }
}

std::vector<std::string> ArtistKeys(const v1::Song& song) {
  return {FoldName(FirstListedArtist(song.main_artist())), FoldName(song.main_artist())};
}

}  // namespace

void NameIndex::Add(std::string key) {
  if (keys_.empty() || keys_.back() != key) keys_.push_back(std::move(key));
}

void NameIndex::Seal() {
  std::ranges::sort(keys_, ComesFirst);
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

bool NameIndex::Has(const std::string& key) const {
  return std::ranges::binary_search(keys_, key, ComesFirst);
}

std::vector<std::string> NameIndex::TyposOf(const std::string& key) const {
  const uint64_t letters = LettersIn(key);
  const int reach = SlipsAllowedIn(key.size()) * (IsAscii(key) ? 1 : kBytesOfCharacter);
  std::vector<std::string> typos;
  const auto first_of_size = [&](int64_t size) {
    return std::ranges::partition_point(
               keys_, [size](const std::string& each) { return std::ssize(each) < size; }) -
           keys_.begin();
  };
  const int64_t end = first_of_size(std::ssize(key) + reach + 1);
  for (int64_t index = first_of_size(std::ssize(key) - reach);
       index < end && typos.size() <= kMaxLookalikes; ++index) {
    if (std::popcount(letters & ~letters_[index]) <= reach &&
        std::popcount(letters_[index] & ~letters) <= reach && IsTypoOf(key, keys_[index])) {
      typos.push_back(keys_[index]);
    }
  }
  return typos;
}

void DeckNames::Add(int position, const v1::Song& song) {
  const std::vector<std::string> title_keys = TitleKeys(song);
  const std::vector<std::string> artist_keys = ArtistKeys(song);
  const std::string first_name = FirstNameKey(song);
  by_position.resize(std::max<size_t>(by_position.size(), position + 1));
  const Kinship& kinship = by_position[position] = KinshipOf(song, title_keys[0], first_name);
  if (title_keys[1] != title_keys[0])
    subtitled.insert({kinship.title, {kinship.title_and_artist, title_keys[1]}});
  if (artist_keys[0] != first_name) joined.emplace(first_name, artist_keys[0]);
  for (const std::string& key : title_keys) titles.Add(key);
  for (const std::string& key : artist_keys) artists.Add(key);
}

DeckNames::Kinship DeckNames::KinshipAt(int position) const {
  return position < std::ssize(by_position) ? by_position[position] : Kinship();
}

size_t DeckNames::bytes() const {
  return by_position.capacity() * sizeof(Kinship) + titles.bytes() + artists.bytes() +
         (subtitled.size() + joined.size()) * kMapEntryBytes;
}

v1::Lookalikes LookalikesOf(const v1::Song& song, const std::vector<const DeckNames*>& decks,
                            bool with_typos) {
  std::vector<std::string> titles = TitleKeys(song);
  std::vector<std::string> artists = ArtistKeys(song);
  for (const std::string& title : song.other_titles()) titles.push_back(FoldName(title));
  for (const std::string& artist : song.other_artists()) artists.push_back(FoldName(artist));
  const std::string first_name = FirstNameKey(song);
  const DeckNames::Kinship kinship = KinshipOf(song, titles[0], first_name);
  const std::string base = WithoutVersionSuffix(song.title());
  const std::vector<absl::string_view> brackets = BracketedParts(base);
  v1::Lookalikes lookalikes;
  for (const DeckNames* deck : decks) {
    AddNearMisses(deck->titles, titles, brackets.empty() ? "" : FoldName(brackets.back()),
                  with_typos, *lookalikes.mutable_titles());
    AddNearMisses(deck->artists, artists, first_name, with_typos, *lookalikes.mutable_artists());
    for (auto [other, end] = deck->subtitled.equal_range(kinship.title); other != end; ++other) {
      if (other->second.first != kinship.title_and_artist)
        AddLookalike(other->second.second, titles, *lookalikes.mutable_titles());
    }
    for (auto [other, end] = deck->joined.equal_range(first_name); other != end; ++other) {
      AddLookalike(other->second, artists, *lookalikes.mutable_artists());
    }
  }
  return lookalikes;
}

}  // namespace yearworm::deck

#include "services/deck/deal/unheard_first.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/types/span.h"

namespace yearworm::deck {
namespace {

constexpr int kUnheard = -1;
constexpr size_t kFewestShuffled = 8;
constexpr int kDealt = std::numeric_limits<int>::max();

// Finds where a number last comes in a list, which must outlive this. It is a hash table of places
// with linear probing. Every deal builds these anew, and flat_hash_map is too slow for that.
template <typename Number>
class LastPlaces {
 public:
  explicit LastPlaces(absl::Span<const Number> list)
      : list_(list), slots_(std::bit_ceil(4 * list.size()), kUnheard) {
    for (int place = 0; place < std::ssize(list); ++place) slots_[SlotOf(list[place])] = place;
  }

  // kUnheard if it is not in the list.
  int Of(Number number) const { return slots_[SlotOf(number)]; }

 private:
  size_t SlotOf(Number number) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = absl::Hash<Number>()(number) & mask;
    while (slots_[slot] != kUnheard && list_[slots_[slot]] != number) slot = (slot + 1) & mask;
    return slot;
  }

  const absl::Span<const Number> list_;
  std::vector<int> slots_;
};

class Mentions {
 public:
  explicit Mentions(const v1::ListeningHistory& history)
      : keys_(history.heard_keys()), ids_(history.heard_song_ids()), dealt_(history.dealt_keys()) {}

  // The song's last place in the history, kUnheard or kDealt.
  int LastOf(const SongIdentity& song) const {
    if (dealt_.Of(song.key) != kUnheard) return kDealt;
    return std::max(keys_.Of(song.key), ids_.Of(song.song_id));
  }

 private:
  const LastPlaces<uint64_t> keys_;
  const LastPlaces<int64_t> ids_;
  const LastPlaces<uint64_t> dealt_;
};

// A rank, and the index of the song that has it.
using Ranked = std::vector<std::pair<int, int>>;

void FillWithLowest(Ranked& ranked, size_t count, std::vector<int>& hand) {
  const auto end = ranked.begin() + static_cast<int>(std::min(ranked.size(), count - hand.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  for (auto song = ranked.begin(); song != end; ++song) hand.push_back(song->second);
}

void FillInShuffledOrder(const std::vector<int>& indexes, const Shuffle& shuffle, size_t count,
                         std::vector<int>& hand) {
  if (hand.size() == count) return;
  const std::vector<int> places = shuffle.PlacesOf(indexes);
  Ranked shuffled(indexes.size());
  for (size_t song = 0; song < indexes.size(); ++song)
    shuffled[song] = {places[song], indexes[song]};
  FillWithLowest(shuffled, count, hand);
}

// Goes through the shuffle from its start, and keeps the songs that were not heard.
std::vector<int> Walk(const std::vector<SongIdentity>& songs, const Shuffle& shuffle,
                      const Mentions& mentions, int count) {
  std::vector<int> hand;
  for (int first = 0; first < std::ssize(songs) && std::ssize(hand) < count; first += count) {
    for (const int index : shuffle.Stretch(first, count)) {
      if (std::ssize(hand) < count && mentions.LastOf(songs[index]) == kUnheard) {
        hand.push_back(index);
      }
    }
  }
  return hand;
}

}  // namespace

std::vector<int> DealUnheardFirst(const std::vector<SongIdentity>& songs, const Shuffle& shuffle,
                                  const v1::ListeningHistory& history, int count) {
  const Mentions mentions(history);
  const int64_t total = std::ssize(songs);
  // A walk takes about count × total / unheard steps. The other way takes one for each unheard
  // song, to ask the shuffle where it is. If the walk is shorter, there are enough for a hand.
  const auto walk_is_shorter = [&](int64_t unheard) {
    return unheard > 0 && unheard * unheard > count * total;
  };
  if (walk_is_shorter(total - history.heard_keys_size() - history.dealt_keys_size())) {
    // It comes short only if many of the history's entries name two songs: by key and by id.
    std::vector<int> hand = Walk(songs, shuffle, mentions, count);
    if (std::ssize(hand) == count) return hand;
  }

  // The deck is not much larger than the history, so all of it can be looked at.
  std::vector<int> unheard;
  Ranked heard;
  heard.reserve(songs.size());
  for (int index = 0; index < total; ++index) {
    const int last = mentions.LastOf(songs[index]);
    if (last == kUnheard) {
      unheard.push_back(index);
    } else if (last != kDealt) {
      heard.emplace_back(last, index);
    }
  }
  if (walk_is_shorter(std::ssize(unheard))) return Walk(songs, shuffle, mentions, count);

  std::vector<int> hand;
  FillInShuffledOrder(unheard, shuffle, count, hand);
  // In the order of hearing, anyone who remembers that order would know the next song.
  const size_t older = std::min(heard.size(), std::max((heard.size() + 1) / 2, kFewestShuffled));
  std::ranges::nth_element(heard, heard.begin() + static_cast<int>(older));
  std::vector<int> halves[2];
  for (size_t rank = 0; rank < heard.size(); ++rank) {
    halves[rank < older ? 0 : 1].push_back(heard[rank].second);
  }
  for (const std::vector<int>& half : halves) FillInShuffledOrder(half, shuffle, count, hand);
  return hand;
}

}  // namespace yearworm::deck

#include "services/deck/revision.h"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxFilterTags = 50;
constexpr size_t kMaxTagBytes = 4 * kMaxTagCharacters;

absl::Status BadFilter(absl::string_view message) {
  return Refusal(absl::StatusCode::kInvalidArgument, "BAD_FILTER", message);
}

std::vector<bool> HasAnyTag(const Catalogue& deck, const std::vector<std::string>& tags) {
  std::vector<bool> has(deck.entries.size(), tags.empty());
  for (const std::string& tag : tags) {
    const auto found = deck.tagged.find(tag);
    if (found == deck.tagged.end()) continue;
    for (const int entry : found->second) has[entry] = true;
  }
  return has;
}

absl::flat_hash_set<int64_t> ExplicitSongs(const std::vector<const Catalogue*>& decks) {
  absl::flat_hash_set<int64_t> fingerprints;
  for (const Catalogue* deck : decks) {
    for (const Catalogue::Entry& entry : deck->entries) {
      if (entry.explicit_lyrics) fingerprints.insert(entry.fingerprint);
    }
  }
  return fingerprints;
}

}  // namespace

int Revision::PositionOf(int index) const {
  // Gap number i has gaps[i] - i songs before it.
  const auto later = std::partition_point(gaps.begin(), gaps.end(), [&](const int& gap) {
    return gap - (&gap - gaps.data()) <= index;
  });
  return index + static_cast<int>(later - gaps.begin());
}

absl::StatusOr<Filter> Filter::From(const v1::SongFilter& filter) {
  if (filter.has_min_year() && filter.has_max_year() && filter.min_year() > filter.max_year()) {
    return BadFilter("The first year of the range is after its last.");
  }
  if (filter.tags_size() > kMaxFilterTags) return BadFilter("A filter can name at most 50 tags.");
  Filter checked{.min_year = filter.has_min_year() ? filter.min_year() : kMinYear,
                 .max_year = filter.has_max_year() ? filter.max_year() : kMaxYear,
                 .exclude_explicit = filter.exclude_explicit()};
  for (const std::string& tag : filter.tags()) {
    if (tag.size() > kMaxTagBytes) return BadFilter("A tag has at most 60 characters.");
    checked.tags.push_back(NormalizeTag(tag));
  }
  std::sort(checked.tags.begin(), checked.tags.end());
  return checked;
}

bool Filter::KeepsAll() const {
  return min_year <= kMinYear && max_year >= kMaxYear && tags.empty() && !exclude_explicit;
}

std::vector<Pick> Select(const std::vector<const Catalogue*>& decks, const Filter& filter) {
  struct Seen {
    int pick;
    int year;
  };
  absl::flat_hash_map<int64_t, Seen> seen;
  const auto left_out =
      filter.exclude_explicit ? ExplicitSongs(decks) : absl::flat_hash_set<int64_t>();
  std::vector<Pick> picks;
  for (size_t deck = 0; deck < decks.size(); ++deck) {
    const std::vector<bool> tagged = HasAnyTag(*decks[deck], filter.tags);
    for (size_t index = 0; index < tagged.size(); ++index) {
      const Catalogue::Entry& entry = decks[deck]->entries[index];
      if (!tagged[index] || entry.year < filter.min_year || entry.year > filter.max_year) continue;
      if (left_out.contains(entry.fingerprint)) continue;
      const Pick pick{static_cast<int>(deck), entry.position};
      if (decks.size() > 1) {
        const auto [earlier, is_new] =
            seen.try_emplace(entry.fingerprint, Seen{static_cast<int>(picks.size()), entry.year});
        if (entry.year < earlier->second.year) {
          earlier->second.year = entry.year;
          picks[earlier->second.pick] = pick;
        }
        if (!is_new) continue;
      }
      picks.push_back(pick);
    }
  }
  picks.shrink_to_fit();
  return picks;
}

int64_t Fingerprint(absl::string_view key) {
  std::array<unsigned char, crypto_generichash_BYTES_MIN> hash{};
  crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const unsigned char*>(key.data()),
                     key.size(), nullptr, 0);
  uint64_t bits = 0;
  for (size_t byte = 0; byte < sizeof bits; ++byte) bits = bits << 8 | hash[byte];
  return static_cast<int64_t>(bits);
}

int64_t Fingerprint(const v1::Song& song) { return Fingerprint(DuplicateKey(song)); }

std::string SongKey(int64_t fingerprint) {
  return absl::StrCat(absl::Hex(static_cast<uint64_t>(fingerprint), absl::kZeroPad16));
}

}  // namespace yearworm::deck

#include "services/deck/revision.h"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxFilterTags = 50;
constexpr size_t kMaxTagBytes = 4 * kMaxTagCharacters;

absl::Status BadFilter(absl::string_view message) { return Refusal(REASON_BAD_FILTER, message); }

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

int64_t SongHash(absl::string_view key) {
  std::array<unsigned char, crypto_generichash_BYTES_MIN> hash{};
  crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const unsigned char*>(key.data()),
                     key.size(), nullptr, 0);
  uint64_t bits = 0;
  for (size_t byte = 0; byte < sizeof bits; ++byte) bits = bits << 8 | hash[byte];
  return static_cast<int64_t>(bits);
}

int64_t SongHash(const v1::Song& song) { return SongHash(DuplicateKey(song)); }

std::string SongKey(int64_t hash) {
  return absl::StrCat(absl::Hex(static_cast<uint64_t>(hash), absl::kZeroPad16));
}

}  // namespace yearworm::deck

// Which year a song has where decks disagree. The deck service deals by it, and clients report it.
#ifndef YEARWORM_API_YEAR_VOTE_H_
#define YEARWORM_API_YEAR_VOTE_H_

#include <optional>

#include "absl/types/span.h"

namespace yearworm {

// What one deck says.
struct YearClaim {
  enum Weight { kDoubtful, kPlain, kCorrected };

  int year;
  Weight weight = kPlain;
};

// Only the weightiest claims count, and of those the most common year wins. A tie goes to the older
// year, unless the years are two or more apart and nobody has corrected either. Then, and if every
// claim is doubtful, there is no year, and the song is held back.
std::optional<int> VoteOnYear(absl::Span<const YearClaim> claims);

// How a song's `year_doubt` begins if the doubt is about its link, which no year can settle.
inline constexpr char kSharedLinkDoubt[] = "It has the same link as ";

// What a yearworm.deck.v1.Song claims.
template <typename Song>
YearClaim ClaimOf(const Song& song) {
  for (const auto& field : song.corrected_fields()) {
    if (field == "year") return {song.year(), YearClaim::kCorrected};
  }
  return {song.year(), song.year_doubt().empty() ? YearClaim::kPlain : YearClaim::kDoubtful};
}

}  // namespace yearworm

#endif  // YEARWORM_API_YEAR_VOTE_H_

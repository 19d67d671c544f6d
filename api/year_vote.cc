#include "api/year_vote.h"

#include <algorithm>

namespace yearworm {

std::optional<int> VoteOnYear(absl::Span<const YearClaim> claims) {
  if (claims.empty()) return std::nullopt;
  const YearClaim::Weight weight = std::ranges::max(claims, {}, &YearClaim::weight).weight;
  if (weight == YearClaim::kDoubtful) return std::nullopt;
  int most = 0, oldest = 0, newest = 0;
  for (const YearClaim& claim : claims) {
    const int votes = std::ranges::count_if(claims, [&](const YearClaim& other) {
      return other.weight == weight && other.year == claim.year;
    });
    if (votes < most) continue;
    oldest = votes > most ? claim.year : std::min(oldest, claim.year);
    newest = votes > most ? claim.year : std::max(newest, claim.year);
    most = votes;
  }
  if (newest - oldest >= 2 && weight != YearClaim::kCorrected) return std::nullopt;
  return oldest;
}

}  // namespace yearworm

#include "services/deck/postgres/known_years.h"

#include "absl/container/flat_hash_map.h"
#include "api/refusal.h"
#include "api/year_vote.h"
#include "services/deck/import/doubts.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/revision.h"

namespace yearworm::deck {
namespace {

constexpr size_t kYearsPerStatement = 2000;

constexpr char kKnownYears[] = R"(
  SELECT fingerprint, year, 'year' = ANY (corrected)
  FROM deck.songs JOIN (
    SELECT lineage_id, number FROM deck.all_decks AS decks JOIN deck.all_revisions USING (revision_id)
    WHERE decks.app IN ('', $2) AND (decks.app, name_key) <> ($2, $3) OFFSET 0) AS current
    ON songs.lineage_id + 0 = current.lineage_id
  WHERE fingerprint = ANY ($1::bigint[]) AND NOT doubtful
    AND added_in <= number AND number < removed_in)";

absl::Status MendSome(Connection& connection, const std::string& app, absl::string_view deck,
                      absl::Span<v1::Song* const> songs) {
  std::vector<int64_t> hashes;
  for (const v1::Song* song : songs) hashes.push_back(SongHash(*song));
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kKnownYears, {ArrayOf(kSqlBigint, hashes), app,
                                                                   NameKey(deck)}));
  absl::flat_hash_map<int64_t, std::vector<YearClaim>> claims;
  for (int row = 0; row < rows.size(); ++row) {
    claims[rows.Int(row, 0)].push_back(
        {static_cast<int>(rows.Int(row, 1)),
         rows.Bool(row, 2) ? YearClaim::kCorrected : YearClaim::kPlain});
  }
  for (size_t index = 0; index < songs.size(); ++index) {
    v1::Song& song = *songs[index];
    const std::optional<int> year = VoteOnYear(claims[hashes[index]]);
    // No reissue comes before its original, so then it is the other decks that are wrong.
    if (song.year_doubt().starts_with(kSharedLinkDoubt)) continue;
    if (!year || (*year > song.year() + 1 && song.year() >= kFirstCredibleYear)) continue;
    song.set_year(*year);
    song.clear_year_doubt();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status MendYears(Connection& connection, const std::string& app, absl::string_view deck,
                       const std::vector<v1::Song*>& songs) {
  for (size_t first = 0; first < songs.size(); first += kYearsPerStatement) {
    RETURN_IF_ERROR(MendSome(connection, app, deck,
                             absl::MakeConstSpan(songs).subspan(first, kYearsPerStatement)));
  }
  return absl::OkStatus();
}

}  // namespace yearworm::deck

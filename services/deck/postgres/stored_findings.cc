#include "services/deck/postgres/stored_findings.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/deck/revision.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

// For the operator it is the song's hash. An app's is another, of a longer text.
std::string KeyOf(const std::string& app, const v1::Song& song) {
  if (app.empty()) return absl::StrCat(SongHash(song));
  return absl::StrCat(SongHash(absl::StrCat(DuplicateKey(song), "\t", app)));
}

}  // namespace

absl::StatusOr<std::optional<v1::SongFinding>> RecallFinding(Connection& connection,
                                                             const std::string& app,
                                                             const v1::Song& song,
                                                             bool with_lyrics) {
  // What was not found may be added to the services later.
  constexpr char kRecall[] = R"(
    SELECT year, year_source, preview_source, lyrics FROM deck.findings
    WHERE fingerprint = $1
      AND (year <> 0 AND preview_source <> '' OR lookup_time > now() - interval '30 days'))";
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kRecall, {KeyOf(app, song)}));
  if (rows.empty() || (with_lyrics && rows.IsNull(0, 3))) return std::nullopt;
  v1::SongFinding finding;
  finding.set_year(static_cast<int>(rows.Int(0, 0)));
  finding.set_year_source(std::string{rows.Text(0, 1)});
  finding.set_preview_source(std::string{rows.Text(0, 2)});
  if (!rows.Text(0, 3).empty()) finding.set_explicit_lyrics(rows.Text(0, 3) == "explicit");
  finding.set_cached(app.empty());
  return finding;
}

absl::Status RememberFinding(Connection& connection, const std::string& app, const v1::Song& song,
                             const v1::SongFinding& finding) {
  constexpr char kRemember[] = R"(
    INSERT INTO deck.findings (fingerprint, year, year_source, preview_source, lyrics)
    VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (fingerprint) DO UPDATE
    SET (year, year_source, preview_source, lyrics, lookup_time) = ($2, $3, $4, $5, now()))";
  const char* lyrics = finding.explicit_lyrics() ? "explicit" : "clean";
  return connection
      .Query(kRemember, {KeyOf(app, song), absl::StrCat(finding.year()), finding.year_source(),
                         finding.preview_source(), finding.has_explicit_lyrics() ? lyrics : ""})
      .status();
}

}  // namespace yearworm::deck

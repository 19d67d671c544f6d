#include "services/deck/postgres/reports.h"

#include <array>
#include <map>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "services/common/paging.h"
#include "services/common/statement_parts.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/edits.h"
#include "services/deck/postgres/songs.h"

namespace yearworm::deck {
namespace {

// $0 is the batch, $1 the figures, and $2 the reports, once for each revision. Rows are written in
// the order of their keys, against deadlocks. Of one reporter's reports, the last counts.
constexpr char kRecordPlays[] = R"(
  WITH batch AS (INSERT INTO deck.recorded_batches VALUES ($0) ON CONFLICT DO NOTHING RETURNING 1),
  forgotten AS (
    DELETE FROM deck.recorded_batches WHERE batch_id = ANY (ARRAY(
      SELECT batch_id FROM deck.recorded_batches WHERE record_time < now() - interval '7 days'
      ORDER BY record_time LIMIT 10 FOR UPDATE SKIP LOCKED))
  ), counted AS (
    INSERT INTO deck.song_figures AS total
    SELECT played.*, owner.* FROM $1, LATERAL (
      SELECT app, deck_key FROM deck.songs, LATERAL (
        SELECT app, deck_key FROM deck.all_revisions WHERE lineage_id = songs.lineage_id LIMIT 1) revision
      WHERE song_id = played.song_id
        AND EXISTS (SELECT FROM deck.all_decks WHERE app = revision.app AND name_key = deck_key)
      LIMIT 1) owner
    WHERE EXISTS (TABLE batch) ORDER BY song_id
    ON CONFLICT (song_id) DO UPDATE SET
      placed = total.placed + excluded.placed,
      placed_right = total.placed_right + excluded.placed_right,
      named = total.named + excluded.named,
      named_right = total.named_right + excluded.named_right
  ), reported AS (
    INSERT INTO deck.reports (song_id, problem, reporter, year, title, artist, by_host, app, deck_key)
    SELECT DISTINCT ON (song_id, problem, reporter)
      song_id, problem, reporter, year, title, artist, by_host <> 0, app, deck_key
    FROM $2 JOIN deck.all_revisions AS revision USING (revision_id), LATERAL (
      SELECT song_id FROM deck.songs WHERE fingerprint = hash AND lineage_id + 0 = revision.lineage_id
        AND added_in <= number AND number < removed_in) song
    WHERE EXISTS (TABLE batch)
      AND EXISTS (SELECT FROM deck.all_decks WHERE app = revision.app AND name_key = deck_key)
    ORDER BY song_id, problem, reporter, place DESC
    ON CONFLICT (song_id, problem, reporter) DO UPDATE SET
      year = excluded.year, title = excluded.title, artist = excluded.artist, update_time = now())
  SELECT )" YEARWORM_VOUCH;

// The reports of the deck $1, $2 on songs of the revision $3, $4, or only the one with the id $5.
// One that asks for the year that the song has is settled already.
constexpr char kSelectReports[] = R"(
  SELECT report_id, song_id, problem, year, title, artist, count(*), bool_or(by_host),
    (extract(epoch FROM max(update_time)) * 1e6)::bigint, )" YEARWORM_VOUCH R"(
  FROM deck.reports
  WHERE app = $1 AND deck_key = $2 AND coalesce(report_id = nullif($5, '')::bigint, true) AND EXISTS (
    SELECT FROM deck.songs WHERE song_id = reports.song_id AND lineage_id + 0 = $3
      AND added_in <= $4 AND $4 < removed_in AND songs.year <> reports.year OFFSET 0)
  GROUP BY report_id, song_id, problem, year, title, artist
  ORDER BY count(*) DESC, max(update_time) DESC, report_id OFFSET $6 LIMIT $7)";

// Their songs can be large.
constexpr size_t kMaxReportPageBytes = size_t{1} << 20;

absl::Status ReportNotFound() {
  return Refusal(REASON_REPORT_NOT_FOUND,
                 "The deck has no open report with that id. It may have been dealt with already.");
}

absl::StatusOr<std::map<int64_t, v1::SongFigures>> FiguresOf(Connection& connection,
                                                             const std::vector<int64_t>& song_ids) {
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query("SELECT song_id, placed, placed_right, named, named_right "
                                    "FROM deck.song_figures WHERE song_id = ANY ($1::bigint[])",
                                    {ArrayOf(kSqlBigint, song_ids)}));
  std::map<int64_t, v1::SongFigures> all;
  for (const int64_t id : song_ids) all[id].set_song_id(id);
  for (int row = 0; row < rows.size(); ++row) {
    v1::SongFigures& figures = all[rows.Int(row, 0)];
    figures.set_placed(rows.Int(row, 1));
    figures.set_placed_right(rows.Int(row, 2));
    figures.set_named(rows.Int(row, 3));
    figures.set_named_right(rows.Int(row, 4));
  }
  return all;
}

// `id` is empty for all of them.
absl::StatusOr<std::vector<v1::Report>> SelectReports(Connection& connection,
                                                      const std::string& app,
                                                      const std::string& deck,
                                                      const std::string& id, int skip, int limit) {
  ASSIGN_OR_RETURN(const int64_t current, OwnRevisionId(connection, app, deck));
  ASSIGN_OR_RETURN(const Revision revision, LoadRevision(connection, current));
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(kSelectReports, {app, NameKey(deck), absl::StrCat(revision.lineage_id),
                                        absl::StrCat(revision.number), id, absl::StrCat(skip),
                                        absl::StrCat(limit)}));
  std::vector<int64_t> song_ids(rows.size());
  for (int row = 0; row < rows.size(); ++row) song_ids[row] = rows.Int(row, 1);
  ASSIGN_OR_RETURN(auto figures, FiguresOf(connection, song_ids));
  ASSIGN_OR_RETURN(std::vector<StoredSong> stored, SongsWithIds(connection, revision, song_ids));
  std::map<int64_t, v1::Song> songs;
  for (StoredSong& each : stored) songs[each.song.song_id()].Swap(&each.song);

  std::vector<v1::Report> reports(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    v1::Report& report = reports[row];
    report.set_report_id(rows.Int(row, 0));
    *report.mutable_song() = songs[song_ids[row]];
    *report.mutable_figures() = figures[song_ids[row]];
    report.set_problem(static_cast<v1::SongProblem>(rows.Int(row, 2)));
    report.mutable_suggestion()->set_year(rows.Int(row, 3));
    report.mutable_suggestion()->set_title(std::string(rows.Text(row, 4)));
    report.mutable_suggestion()->set_artist(std::string(rows.Text(row, 5)));
    report.set_count(rows.Int(row, 6));
    report.set_by_host(rows.Bool(row, 7));
    *report.mutable_update_time() = ToProto(absl::FromUnixMicros(rows.Int(row, 8)));
  }
  return reports;
}

absl::StatusOr<v1::SongEdit> EditFor(const v1::Report& report, const v1::Suggestion& suggestion) {
  v1::SongEdit edit;
  if (report.problem() == v1::SONG_PROBLEM_WONT_PLAY) {
    edit.set_delete_song_id(report.song().song_id());
    return edit;
  }
  v1::Song& song = *edit.mutable_update()->mutable_song();
  song.set_year(suggestion.year());
  song.set_title(suggestion.title());
  song.set_artist(suggestion.artist());
  if (song.ByteSizeLong() == 0) {
    return Refusal(
        REASON_BAD_EDIT,
        "The report does not say what is right. Give the year, title or artist with it.");
  }
  song.set_song_id(report.song().song_id());
  return edit;
}

}  // namespace

absl::Status RecordPlays(Connection& connection, const v1::RecordPlaysRequest& request) {
  std::map<int64_t, std::array<int64_t, 4>> sums;
  for (const v1::SongFigures& added : request.figures()) {
    std::array<int64_t, 4>& sum = sums[added.song_id()];
    sum = {
        sum[0] + static_cast<int>(added.placed()), sum[1] + static_cast<int>(added.placed_right()),
        sum[2] + static_cast<int>(added.named()), sum[3] + static_cast<int>(added.named_right())};
  }
  InputRows figures{{"song_id", kSqlBigint},
                    {"placed", kSqlBigint},
                    {"placed_right", kSqlBigint},
                    {"named", kSqlBigint},
                    {"named_right", kSqlBigint}};
  for (const auto& [id, sum] : sums) figures.Add(id, sum[0], sum[1], sum[2], sum[3]);

  InputRows reports{{"place", kSqlInt},   {"revision_id", kSqlBigint}, {"hash", kSqlBigint},
                    {"problem", kSqlInt}, {"reporter", kSqlBigint},    {"year", kSqlInt},
                    {"title", kSqlText},  {"artist", kSqlText},        {"by_host", kSqlInt}};
  for (int place = 0; place < request.reports_size(); ++place) {
    const v1::NewReport& report = request.reports(place);
    const v1::Suggestion& right = report.suggestion();
    uint64_t hash = 0;
    if (!absl::SimpleHexAtoi(report.song_key(), &hash) ||
        absl::StrContains(right.title() + right.artist(), '\0')) {
      continue;
    }
    for (const int64_t revision_id : report.revision_ids()) {
      reports.Add(place, revision_id, hash, report.problem(), report.reporter(), right.year(),
                  right.title(), right.artist(), report.by_host() ? 1 : 0);
    }
  }
  Parameters parameters;
  const std::string batch = parameters.Add(request.batch_id(), "bigint");
  const std::string played = figures.As("played", parameters);
  const std::string sql =
      absl::Substitute(kRecordPlays, batch, played, reports.As("new", parameters));
  return connection.Query(sql.c_str(), parameters.values).status();
}

absl::Status AddFigures(Connection& connection, v1::ListSongsResponse& page) {
  std::vector<int64_t> ids;
  for (const v1::Song& song : page.songs()) ids.push_back(song.song_id());
  ASSIGN_OR_RETURN(auto figures, FiguresOf(connection, ids));
  for (const int64_t id : ids) *page.add_figures() = figures[id];
  return absl::OkStatus();
}

absl::StatusOr<v1::ListReportsResponse> ListReports(Connection& connection, const std::string& app,
                                                    const v1::ListReportsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  int skip = 0;
  if (!request.page_token().empty() &&
      (!absl::SimpleAtoi(request.page_token(), &skip) || skip < 0)) {
    return BadPageToken();
  }
  ASSIGN_OR_RETURN(std::vector<v1::Report> reports,
                   SelectReports(connection, app, request.deck(), "", skip, size + 1));
  v1::ListReportsResponse response;
  size_t bytes = 0;
  for (v1::Report& report : reports) {
    if (response.reports_size() == size || bytes > kMaxReportPageBytes) {
      response.set_next_page_token(absl::StrCat(skip + response.reports_size()));
      break;
    }
    bytes += report.ByteSizeLong();
    *response.add_reports() = std::move(report);
  }
  return response;
}

absl::StatusOr<v1::AcceptReportResponse> AcceptReport(Connection& connection, const Owner& owner,
                                                      const v1::AcceptReportRequest& request) {
  ASSIGN_OR_RETURN(const std::vector<v1::Report> found,
                   SelectReports(connection, owner.app, request.deck(),
                                 absl::StrCat(request.report_id()), 0, 1));
  if (found.empty()) return ReportNotFound();
  const v1::Report& report = found.front();
  v1::EditSongsRequest edits;
  edits.set_deck(request.deck());
  ASSIGN_OR_RETURN(
      *edits.add_edits(),
      EditFor(report, request.has_suggestion() ? request.suggestion() : report.suggestion()));
  ASSIGN_OR_RETURN(const v1::EditSongsResponse edited, EditSongs(connection, owner, edits));
  RETURN_IF_ERROR(
      connection
          .Query("DELETE FROM deck.reports WHERE song_id = $1 AND problem = $2",
                 {absl::StrCat(report.song().song_id()), absl::StrCat(report.problem())})
          .status());
  v1::AcceptReportResponse response;
  *response.mutable_song() = edited.songs(0);
  return response;
}

absl::Status DismissReport(Connection& connection, const std::string& app,
                           const v1::DismissReportRequest& request) {
  RETURN_IF_ERROR(OwnRevisionId(connection, app, request.deck()).status());
  ASSIGN_OR_RETURN(
      const Rows closed,
      connection.Query("DELETE FROM deck.reports WHERE app = $1 AND deck_key = $2 AND report_id = "
                       "$3 RETURNING 1",
                       {app, NameKey(request.deck()), absl::StrCat(request.report_id())}));
  return closed.empty() ? ReportNotFound() : absl::OkStatus();
}

absl::Status DeleteReportsAndFigures(Connection& connection, const std::string& app,
                                     absl::string_view deck) {
  constexpr char kDeleteBoth[] = R"(
    WITH closed AS (DELETE FROM deck.reports WHERE app = $1 AND deck_key = $2)
    DELETE FROM deck.song_figures WHERE app = $1 AND deck_key = $2)";
  return connection.Query(kDeleteBoth, {app, NameKey(deck)}).status();
}

}  // namespace yearworm::deck

#include "services/game/match/appends.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "api/timestamp.h"
#include "services/common/hash.h"
#include "services/game/match/identifiers.h"
#include "services/game/rules/records.h"
#include "yearworm/deck/v1/report.pb.h"

namespace yearworm::game {
namespace {

std::optional<Records> RecordsOf(const stored::Ownership& ownership, const rules::State& before,
                                 const stored::Outcome& outcome,
                                 const std::optional<rules::State>& finished) {
  const bool has_group = !ownership.group_id().empty();
  if (!has_group && ownership.app().empty()) return std::nullopt;
  Records records;
  for (const std::string& id : outcome.secret().person_ids()) {
    if (!id.empty()) records.person_ids.push_back(id);
  }
  if (has_group) records.heard = rules::SongsHeard(before, outcome);
  if (finished) {
    records.standings = rules::StandingsOf(*finished);
    // Outside a group, a name says nothing of who played.
    std::erase_if(records.standings, [&](const auto& standing) {
      return !has_group && standing.second.person_id().empty();
    });
  }
  if (records.person_ids.empty() && records.heard.keys().empty() && records.standings.empty()) {
    return std::nullopt;
  }
  records.app = ownership.app();
  records.group_id = StandingsGroupId(ownership);
  records.group_name = ownership.group_name();
  return records;
}

v1::AppEvent EventOf(const char* kind, const rules::State& state, absl::Time time) {
  v1::AppEvent event;
  event.set_kind(kind);
  event.set_match_id(state.match_id);
  *event.mutable_time() = ToProto(time);
  event.set_group(rules::OwnershipOf(state).group_name());
  return event;
}

std::string NotesOf(const rules::SongTally& tally) {
  deck::v1::RecordPlaysRequest notes;
  deck::v1::SongFigures& figures = *notes.add_figures();
  figures.set_song_id(tally.song_id);
  figures.set_placed(tally.placed);
  figures.set_placed_right(tally.placed_right);
  figures.set_named(tally.named);
  figures.set_named_right(tally.named_right);
  return notes.SerializeAsString();
}

// The events for the app, and the notes for the deck service.
void AddNews(const rules::State& before, const stored::Outcome& outcome,
             const std::optional<rules::State>& finished, Append& append) {
  const absl::Time time = absl::FromUnixMicros(outcome.time_micros());
  const auto add = [&](v1::AppEvent event) {
    append.events.push_back({append.row.fingerprint + append.events.size(), std::move(event)});
  };
  if (const rules::SongTally tally = rules::TallyOf(before, outcome); tally.song_id != 0) {
    append.deck_notes = NotesOf(tally);
  }
  if (const std::optional<rules::SongReport> report = rules::ReportOf(before, outcome)) {
    NewReport made = ReportFor(before, *report, /*reporter=*/"", time);
    append.deck_notes += made.deck_notes;
    if (!append.app.empty()) add(std::move(made.event.event));
  }
  if (append.app.empty()) return;
  if (append.activity.starts_match) add(EventOf(kMatchStartedKind, before, time));
  if (!finished) return;
  v1::AppEvent ended = EventOf(kMatchEndedKind, before, time);
  *ended.mutable_results() = rules::ResultsOf(*finished);
  add(std::move(ended));
}

}  // namespace

Append AppendFor(const Position& after, const rules::State& before, stored::Outcome outcome,
                 uint64_t fingerprint) {
  Append append{.after = after, .row = {.version = after.version + 1, .fingerprint = fingerprint}};
  const stored::Ownership& ownership =
      after.version == 0 ? outcome.secret().ownership() : rules::OwnershipOf(before);
  if (const v1::Event* created = FindEvent(outcome, v1::Event::kMatchCreated)) {
    append.listing = Listing{created->match_created().join_code(), ownership.app(),
                             ownership.group_id(), ownership.group_name()};
  }
  if (const v1::Event* changed = FindEvent(outcome, v1::Event::kJoinCodeChanged)) {
    append.new_join_code = changed->join_code_changed().join_code();
  }
  std::optional<rules::State> finished;
  if (const v1::Event* end = FindEvent(outcome, v1::Event::kMatchFinished)) {
    append.end_reason = end->match_finished().reason();
    rules::Apply(outcome, finished.emplace(before));
  }
  append.app = ownership.app();
  append.activity = {.starts_match = FindEvent(outcome, v1::Event::kMatchStarted) != nullptr,
                     .players = rules::PlayersAdded(before, outcome),
                     .bytes = append.app.empty() ? 0 : StoredBytes(outcome)};
  append.started = append.activity.starts_match || rules::IsStarted(before);
  append.records = RecordsOf(ownership, before, outcome, finished);
  AddNews(before, outcome, finished, append);
  append.row.outcome = std::move(outcome);
  return append;
}

void AddLaterRow(Append later, Append& append) {
  append.activity.players += later.activity.players;
  append.activity.moves += later.activity.moves;
  append.activity.bytes += later.activity.bytes;
  append.deck_notes += later.deck_notes;
  if (later.records && append.records) {
    std::ranges::move(later.records->person_ids, std::back_inserter(append.records->person_ids));
  } else if (later.records) {
    append.records = std::move(later.records);
  }
  append.later_rows.push_back(std::move(later.row));
}

NewReport ReportFor(const rules::State& state, const rules::SongReport& report,
                    absl::string_view reporter, absl::Time now) {
  const v1::ReportedSong& shown = report.shown;
  deck::v1::RecordPlaysRequest notes;
  deck::v1::NewReport& note = *notes.add_reports();
  if (state.shuffle) *note.mutable_revision_ids() = state.shuffle->revision_ids();
  note.set_song_key(report.song_key);
  // Both APIs number the problems alike.
  note.set_problem(static_cast<deck::v1::SongProblem>(shown.problem()));
  note.mutable_suggestion()->set_year(shown.suggestion().year());
  note.mutable_suggestion()->set_title(shown.suggestion().title());
  note.mutable_suggestion()->set_artist(shown.suggestion().artist());
  note.set_by_host(shown.by_host());
  note.set_reporter(ShortHash(state.match_id, shown.by_host() ? "the host" : reporter));

  NewReport made{.app = rules::OwnershipOf(state).app(), .deck_notes = notes.SerializeAsString()};
  // The id is shown, so it has the reporter's secret in it, or it would confirm a guess at the
  // song.
  made.event = {ShortHash(reporter, made.deck_notes), EventOf(kSongReportedKind, state, now)};
  *made.event.event.mutable_report() = shown;
  made.is_held = !shown.has_card();
  return made;
}

std::string StandingsGroupId(const stored::Ownership& ownership) {
  return ownership.group_id().empty() ? DeriveGroupId(ownership.app(), "") : ownership.group_id();
}

const v1::Event* FindEvent(const stored::Outcome& outcome, v1::Event::KindCase kind) {
  for (const v1::Event& event : outcome.events()) {
    if (event.kind_case() == kind) return &event;
  }
  return nullptr;
}

}  // namespace yearworm::game

#include "services/game/rules/feedback.h"

#include "api/refusal.h"
#include "services/game/rules/bounds.h"
#include "services/game/rules/result.h"
#include "services/game/rules/rules.h"
#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {
namespace {

void AddToTally(const v1::Result& result, int sign, SongTally& tally) {
  for (const v1::Attempt* attempt : {&result.placement(), &result.challenge()}) {
    const bool named = attempt->title_verdict() != v1::VERDICT_UNSPECIFIED ||
                       attempt->artist_verdict() != v1::VERDICT_UNSPECIFIED;
    if (attempt->has_slot()) tally.placed += sign;
    if (attempt->slot_right()) tally.placed_right += sign;
    if (named) tally.named += sign;
    if (named && attempt->name_right()) tally.named_right += sign;
  }
}

void AddTurnToTally(const std::optional<v1::Result>& old, const v1::Result* now, SongTally& tally) {
  if (old) AddToTally(*old, -1, tally);
  if (now != nullptr) AddToTally(*now, 1, tally);
  if (now != nullptr || old) tally.song_id = (now != nullptr ? *now : *old).card().song_id();
}

void AddRoundToTally(const State& before, const stored::Secret& secret,
                     const v1::RoundResult& round, SongTally& tally) {
  tally.song_id = round.card().song_id();
  for (const stored::SeatResult& own : secret.results()) {
    AddToTally(before.rounds.sheets(own.seat()).result().result(), -1, tally);
    AddToTally(own.result(), 1, tally);
  }
}

void TakeRoundFromTally(const stored::Rounds& rounds, bool current, SongTally& tally) {
  tally.song_id = (current ? rounds.result() : rounds.previous_result()).card().song_id();
  for (const stored::Rounds::Sheet& sheet : rounds.sheets()) {
    AddToTally((current ? sheet.result() : sheet.previous_result()).result(), -1, tally);
  }
}

SongReport ReportAbout(const stored::Song& song, v1::SongProblem problem) {
  SongReport report;
  ShowCard(song, *report.shown.mutable_card());
  report.song_key = report.shown.card().song_key();
  report.shown.set_problem(problem);
  return report;
}

absl::Status BadReport(absl::string_view message) { return Refusal(REASON_BAD_REPORT, message); }

// A card that has been turned, and that the match still holds.
std::optional<v1::Card> FindShownCard(const State& state, const std::string& song_key) {
  const v1::Card none;
  const bool has_previous = state.previous_turn && state.previous_turn->result;
  for (const v1::Card* card : {state.draw.result ? &state.draw.result->card() : &none,
                               has_previous ? &state.previous_turn->result->card() : &none,
                               &state.rounds.previous_result().card()}) {
    if (card->song_key() == song_key) return *card;
  }
  for (const Player& player : state.players) {
    const auto held = std::ranges::find(player.timeline, song_key, &Card::song_key);
    if (held == player.timeline.end()) continue;
    v1::Card card;
    card.set_title(held->title);
    card.set_artist(held->artist);
    card.set_year(held->year);
    card.set_song_key(song_key);
    return card;
  }
  return std::nullopt;
}

// Only what bears on the problem.
absl::StatusOr<v1::Guess> SuggestionIn(const v1::ReportSongRequest& request) {
  const v1::Guess& given = request.suggestion();
  v1::Guess kept;
  if (request.problem() == v1::SONG_PROBLEM_WRONG_YEAR) {
    if (given.year() != 0 && (given.year() < kMinYear || given.year() > kMaxYear)) {
      return BadReport("Give the year in four digits, or leave it out.");
    }
    kept.set_year(given.year());
  } else if (request.problem() == v1::SONG_PROBLEM_WRONG_NAME) {
    kept.set_title(given.title());
    kept.set_artist(given.artist());
    if (kept.ByteSizeLong() > 0) return CleanGuess(kept);
  }
  return kept;
}

}  // namespace

SongTally TallyOf(const State& before, const stored::Outcome& outcome) {
  SongTally tally;
  for (const v1::Event& event : outcome.events()) {
    if (event.has_card_revealed()) {
      AddTurnToTally(std::nullopt, &event.card_revealed().result(), tally);
    } else if (event.has_name_overridden()) {
      AddTurnToTally(before.draw.result, &event.name_overridden().result(), tally);
    } else if (event.has_year_corrected()) {
      AddTurnToTally(before.draw.result, &event.year_corrected().result(), tally);
    } else if (event.has_turn_taken_back()) {
      const bool current = event.turn_taken_back().number() == before.turn_number;
      AddTurnToTally(current ? before.draw.result : before.previous_turn->result, nullptr, tally);
    } else if (event.has_round_revealed()) {
      AddRoundToTally(before, outcome.secret(), event.round_revealed().result(), tally);
    } else if (event.has_round_resettled()) {
      AddRoundToTally(before, outcome.secret(), event.round_resettled().result(), tally);
    } else if (event.has_round_taken_back()) {
      TakeRoundFromTally(before.rounds, event.round_taken_back().number() == before.turn_number,
                         tally);
    }
  }
  return tally;
}

std::optional<SongReport> ReportOf(const State& before, const stored::Outcome& outcome) {
  for (const v1::Event& event : outcome.events()) {
    const bool replaced = event.card_discarded().reason() == v1::DISCARD_REASON_REPLACED;
    const bool round_corrected =
        event.has_round_resettled() && !event.round_resettled().has_author_seat();
    if (!replaced && !round_corrected && !event.has_year_corrected()) continue;
    SongReport report = ReportAbout(
        before.draw.song, replaced ? v1::SONG_PROBLEM_WONT_PLAY : v1::SONG_PROBLEM_WRONG_YEAR);
    report.shown.set_by_host(true);
    if (replaced) return report;
    const v1::Card& card = round_corrected ? event.round_resettled().result().card()
                                           : event.year_corrected().result().card();
    report.shown.mutable_suggestion()->set_year(card.year());
    return report;
  }
  return std::nullopt;
}

absl::StatusOr<SongReport> ReportOf(const State& state, int access_id,
                                    const v1::ReportSongRequest& request) {
  if (!TakesPart(state, access_id)) {
    return Refusal(REASON_NO_SEAT, "Only a player or the host can report a song.");
  }
  if (request.problem() == v1::SONG_PROBLEM_UNSPECIFIED ||
      !v1::SongProblem_IsValid(request.problem())) {
    return BadReport("Say what is wrong: the year, the name, or that the song won't play.");
  }
  SongReport report{.song_key = request.song_key()};
  if (!request.song_key().empty()) {
    // The answer is the same for the face-down card, or it would confirm a guess.
    std::optional<v1::Card> card = FindShownCard(state, request.song_key());
    if (!card) return BadReport("That song is on no timeline, and was not turned just now.");
    *report.shown.mutable_card() = *std::move(card);
    report.shown.set_problem(request.problem());
  } else if (state.draw.song.key() == 0 ||
             (request.has_draw() && request.draw() != state.draw_number)) {
    return BadReport("That card is not in play. Name its song by its key.");
  } else {
    report = ReportAbout(state.draw.song, request.problem());
    if (!state.draw.result) {
      if (request.problem() != v1::SONG_PROBLEM_WONT_PLAY) {
        return BadReport("The card is face down. Report its year or name once it is turned.");
      }
      report.shown.clear_card();
    }
  }
  ASSIGN_OR_RETURN(const v1::Guess suggestion, SuggestionIn(request));
  if (suggestion.ByteSizeLong() > 0) *report.shown.mutable_suggestion() = suggestion;
  report.shown.set_by_host(IsInCharge(state, access_id));
  return report;
}

}  // namespace yearworm::game::rules

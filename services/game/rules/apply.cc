// Apply() of rules.h. Stored matches are loaded through it, so what it does with an event must
// never change.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "services/game/rules/holdings.h"
#include "services/game/rules/lobby.h"
#include "services/game/rules/round_records.h"
#include "services/game/rules/rules.h"
#include "services/game/rules/seating.h"
#include "services/game/rules/settings.h"

namespace yearworm::game::rules {
namespace {

using v1::Event;

void DropTopCard(State& state) {
  state.hand.erase(state.hand.begin());
  ++state.cards_taken;
}

void ApplySecret(const stored::Secret& secret, State& state) {
  if (secret.shuffle_dropped()) state.shuffle.reset();
  if (secret.has_shuffle()) state.shuffle = secret.shuffle();
  if (!secret.dealt().empty()) state.hand.reserve(state.hand.size() + secret.dealt_size());
  for (const stored::Song& song : secret.dealt()) {
    state.hand.push_back(song.SerializeAsString());
    if (DealsUnheardFirst(state.shuffle->version()) || state.chosen_settings.has_seed()) {
      state.dealt_keys.push_back(song.key());
    }
  }
  state.heard_before.insert(state.heard_before.end(), secret.heard_before().begin(),
                            secret.heard_before().end());
  if (!secret.watch_seed().empty()) state.watch_seed = secret.watch_seed();
  if (secret.has_ownership()) state.ownership = secret.ownership();
  for (const std::string& hash : secret.token_hashes()) state.token_hashes.push_back(hash);
  if (secret.has_challenge_window_seconds()) {
    state.settings.set_challenge_window_seconds(secret.challenge_window_seconds());
  }
  state.quiet_turns = secret.quiet_turns();
}

void ApplyResult(const v1::Result& result, State& state) {
  if (state.draw.result) UndoResult(*state.draw.result, state);
  AddResult(result, result.card(), state);
  state.draw.result = result;
  state.any_card_revealed = true;
  state.players[state.active_seat].passed_over = 0;
}

void ApplyStarter(const Event::StarterDealt& dealt, State& state) {
  if (!state.IsTogether() || !dealt.has_seat()) DropTopCard(state);
  state.IsTogether() ? ApplySharedStarter(dealt, state)
                     : AddStarter(dealt.card(), state.players[dealt.seat()]);
}

void ApplyTokens(const Event::TokensChanged& change, State& state) {
  state.players[change.seat()].tokens = change.tokens();
  // A latecomer keeps their first tokens if the turn is taken back.
  if (change.reason() != v1::TOKEN_REASON_START) {
    state.token_changes[change.seat()] += change.change();
  }
}

void ApplyTurnStart(const Event::TurnStarted& start, State& state) {
  // Otherwise the turn starts anew, after a take-back.
  if (start.number() > state.turn_number) {
    const bool is_first = state.turn_number == 0;
    if (!is_first) {
      state.previous_turn = {state.active_seat, state.turn_number, state.round, state.token_changes,
                             std::move(state.draw.result)};
    }
    const auto place = [&](int seat) { return std::ranges::find(state.turn_order, seat); };
    if (is_first || place(start.seat()) <= place(state.active_seat)) ++state.round;
  }
  state.active_seat = start.seat();
  state.turn_number = start.number();
  state.token_changes = {};
}

void ApplyTakeBack(const Event::TurnTakenBack& take_back, State& state) {
  if (take_back.number() != state.turn_number) {
    if (state.previous_turn->result) {
      UndoResult(*state.previous_turn->result, state);
    } else if (int& passes = state.players[take_back.seat()].passed_over; passes > 0) {
      --passes;
    }
    state.round = state.previous_turn->round;
  } else if (state.draw.result) {
    UndoResult(*state.draw.result, state);
  }
  state.previous_turn.reset();
}

void ApplyExpiry(v1::Clock clock, State& state) {
  if (clock == v1::CLOCK_PREVIEW) state.draw.preview_expired = true;
  if (clock == v1::CLOCK_CHALLENGE_ANSWER) state.draw.challenge->lapsed = true;
  if (clock == v1::CLOCK_STALL) state.stalled = true;
}

void ApplyFinish(const Event::MatchFinished& finish, State& state) {
  state.end_reason = finish.reason();
  for (int seat = 0; seat < finish.ranks_size(); ++seat)
    state.players[seat].rank = finish.ranks(seat);
  state.hand = std::vector<std::string>();
  state.dealt_keys.resize(std::min<size_t>(state.dealt_keys.size(), state.cards_taken));
  state.paused = false;
}

// Forgets what was done about the card, and keeps its song.
void ClearMoves(State& state) {
  stored::Song song = std::move(state.draw.song);
  state.draw = Draw();
  state.draw.song = std::move(song);
  ClearAnswers(state);
}

void ApplyDraw(const Event::CardDrawn& drawn, State& state) {
  state.draw_number = drawn.draw();
  ClearMoves(state);
  if (drawn.same_card()) return;
  std::ignore = state.draw.song.ParseFromString(state.hand.front());
  DropTopCard(state);
}

// `joined_before` is State::players_joined as it was before the row.
void ApplyEvent(const Event& event, const stored::Secret& secret, int joined_before, State& state) {
  Draw& draw = state.draw;
  const auto next_person_id = [&] {
    const int index = state.players_joined - joined_before;
    return index < secret.person_ids_size() ? secret.person_ids(index) : "";
  };
  switch (event.kind_case()) {
    case Event::kMatchCreated:
      state.match_id = event.match_created().match_id();
      state.join_code = event.match_created().join_code();
      state.link_code = event.match_created().link_code();
      state.previous_match_id = event.match_created().previous_match_id();
      state.chosen_settings = event.match_created().settings();
      state.host_access_id = event.match_created().host_access_id();
      break;
    case Event::kSettingsChanged:
      ApplySettings(event.settings_changed().settings(), state);
      break;
    case Event::kPlayerJoined:
      ApplyJoin(event.player_joined(), next_person_id(), state);
      break;
    case Event::kMemberJoined:
      ApplyJoin(event.member_joined(), next_person_id(), state);
      break;
    case Event::kMemberDeparted:
      ApplyDeparture(event.member_departed(), state);
      break;
    case Event::kPlayerDeparted:
      ApplyDeparture(event.player_departed(), state);
      break;
    case Event::kHostChanged:
      state.host_access_id = event.host_changed().access_id();
      break;
    case Event::kSeatReassigned:
      ApplyReassignment(event.seat_reassigned(), state);
      break;
    case Event::kMatchStarted:
      state.started = true;
      state.settings = event.match_started().settings();
      state.turn_order.assign(event.match_started().turn_order().begin(),
                              event.match_started().turn_order().end());
      break;
    case Event::kStarterDealt:
      ApplyStarter(event.starter_dealt(), state);
      break;
    case Event::kTokensChanged:
      ApplyTokens(event.tokens_changed(), state);
      break;
    case Event::kTurnStarted:
      ApplyTurnStart(event.turn_started(), state);
      break;
    case Event::kTurnTakenBack:
      ApplyTakeBack(event.turn_taken_back(), state);
      break;
    case Event::kCardDrawn:
      ApplyDraw(event.card_drawn(), state);
      break;
    case Event::kLinkReleased:
      draw.link_released = true;
      if (state.IsTogether()) state.rounds.set_release_time(state.change_time);
      break;
    case Event::kCardPlaced:
      draw.slot = event.card_placed().slot();
      draw.passed.reset();
      ++draw.placements;
      break;
    case Event::kGuessMade:
      draw.guess = secret.guess();
      draw.guess_known_to =
          secret.guess_known_to() != 0 ? secret.guess_known_to() : state.token_hashes.size();
      ++draw.guesses;
      break;
    case Event::kGuessWithdrawn:
      draw.guess.reset();
      break;
    case Event::kChallengeCalled:
      draw.challenge = Challenge{.seat = event.challenge_called().seat()};
      break;
    case Event::kChallengeAnswered:
      draw.challenge->slot = event.challenge_answered().slot();
      if (secret.has_guess()) draw.challenge->guess = secret.guess();
      break;
    case Event::kPassed:
      draw.passed.set(event.passed().seat());
      break;
    case Event::kCardDiscarded:
      ClearMoves(state);
      draw.song.Clear();
      break;
    case Event::kCardRevealed:
      ApplyResult(event.card_revealed().result(), state);
      break;
    case Event::kNameOverridden:
      ApplyResult(event.name_overridden().result(), state);
      break;
    case Event::kYearCorrected:
      ApplyResult(event.year_corrected().result(), state);
      ++draw.corrections;
      break;
    case Event::kClockExpired:
      ApplyExpiry(event.clock_expired().clock(), state);
      break;
    case Event::kMatchFinished:
      ApplyFinish(event.match_finished(), state);
      break;
    case Event::kRematchCreated:
      state.rematch_id = event.rematch_created().match_id();
      break;
    case Event::kLockChanged:
      state.locked = event.lock_changed().locked();
      break;
    case Event::kJoinCodeChanged:
      state.join_code = event.join_code_changed().join_code();
      state.link_code = event.join_code_changed().link_code();
      break;
    case Event::kAccessRevoked:
      state.revoked_access_ids.insert(event.access_revoked().access_id());
      state.removal_versions.try_emplace(event.access_revoked().access_id(), state.version);
      break;
    case Event::kPlayerErased:
      ++state.players_erased;
      break;
    case Event::kPassedOver:
      ++state.players[event.passed_over().seat()].passed_over;
      break;
    case Event::kPauseChanged:
      state.paused = event.pause_changed().paused();
      break;
    case Event::kRoundStarted:
      ApplyRoundStart(event.round_started().number(), state);
      break;
    case Event::kAnswerChanged:
    case Event::kAnswerCommitted:
      ApplyAnswer(secret.answer(), state);
      break;
    case Event::kRoundRevealed:
      ApplyRoundResult(event.round_revealed().result(), secret, state);
      break;
    case Event::kRoundResettled:
      ApplyRoundResult(event.round_resettled().result(), secret, state);
      if (!event.round_resettled().has_author_seat()) ++draw.corrections;
      break;
    case Event::kRoundTakenBack:
      ApplyRoundTakeBack(event.round_taken_back().number(), state);
      break;
    case Event::kWatchCodeChanged:
      state.watch_seed = absl::StrCat(state.match_id, " ", state.version, " ", state.change_time);
      break;
    case Event::kSpectatorJoined:
    case Event::kMemberMoved:
    case Event::KIND_NOT_SET:
      break;
  }
}

// A token is not removed while it has another seat, or the host's role.
void SpareThoseWhoTakePart(State& state) {
  const auto spare = [&](int access_id) {
    if (!state.IsRevoked(access_id)) state.removal_versions.erase(access_id);
  };
  spare(state.host_access_id);
  for (const Player& player : state.players) {
    if (player.departed) continue;
    for (const Person& person : player.people()) spare(person.access_id);
  }
}

// A lobby shows what a start would fix now. The start's row records it, so defaults may change.
void PreviewStart(State& state) {
  if (state.IsTogether()) {
    state.settings = WithDefaults(state.chosen_settings, /*one_screen=*/true);
    state.active_seat = 0;
    return;
  }
  bool one_screen = true;
  for (const Player& player : state.players) {
    for (const Person& person : player.people()) {
      if (person.access_id != state.players.front().access_id) one_screen = false;
    }
  }
  state.settings = WithDefaults(state.chosen_settings, one_screen);
  const std::optional<int> first = FirstSeat(state);
  state.active_seat = first.value_or(0);
  if (first && !state.players.empty() && !state.IsCoOp()) {
    state.settings.set_first_player(state.active().name);
  }
}

}  // namespace

void Apply(const stored::Outcome& outcome, State& state) {
  ++state.version;
  const bool only_settings = outcome.events_size() == 1 && outcome.events(0).has_settings_changed();
  (only_settings ? state.settings_bytes : state.play_bytes) += outcome.ByteSizeLong();
  ApplySecret(outcome.secret(), state);
  if (state.paused && state.IsTogether()) {
    state.rounds.set_release_time(state.rounds.release_time() + outcome.time_micros() -
                                  state.change_time);
  }
  state.change_time = outcome.time_micros();
  const int joined = state.players_joined;
  for (const Event& event : outcome.events()) ApplyEvent(event, outcome.secret(), joined, state);
  // An answer alone keeps the overview up to date, and changes no seat.
  if (!outcome.secret().has_answer() || outcome.events_size() > 1) {
    state.known_overview.reset();
    // Only now, since the host's role changes hands after the departure, in the same row.
    if (!state.removal_versions.empty()) SpareThoseWhoTakePart(state);
  }
  state.clocks.Load(outcome.time_micros(), outcome.secret());
  if (state.clocks.IsRunning(v1::CLOCK_STALL)) state.stalled = false;
  if (!state.started) PreviewStart(state);
}

}  // namespace yearworm::game::rules

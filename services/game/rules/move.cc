#include "services/game/rules/move.h"

#include <algorithm>
#include <optional>

#include "api/refusal.h"
#include "services/game/rules/move_table.h"
#include "services/game/rules/roster.h"
#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {
namespace {

absl::Status BadMove(absl::string_view message) { return Refusal(REASON_BAD_MOVE, message); }

absl::Status CheckYear(int year) {
  if (year >= kMinYear && year <= kMaxYear) return absl::OkStatus();
  return Refusal(REASON_BAD_YEAR, "A year is from {min} to {max}.",
                 {{"min", kMinYear}, {"max", kMaxYear}});
}

// Refuses a move that no state of the match would accept.
absl::Status CheckForm(const State& state, const v1::Move& move) {
  if (RuleOf(state, move) == nullptr) {
    return BadMove("The move is empty, or of a kind that this server does not know.");
  }
  if (move.has_place() && !move.place().has_slot())
    return BadMove("Say in which slot to place the card.");
  for (const int field : move.guess_fields()) {
    if (!move.has_guess() || field < v1::GUESS_FIELD_TITLE || field > v1::GUESS_FIELD_YEAR) {
      return BadMove("Guess fields go with a guess, and are its title, artist or year.");
    }
  }
  if (move.has_remove() && !move.remove().has_target_seat()) return BadMove("Say whom to remove.");
  return move.has_correct() ? CheckYear(move.correct().year()) : absl::OkStatus();
}

bool NamesPlayersById(const v1::Move& move) {
  return move.player_id() != 0 || move.remove().target_player_id() != 0 ||
         move.override().author_player_id() != 0;
}

// The same move, with each player named by the seat that they have now.
absl::StatusOr<v1::Move> WithSeats(const State& state, v1::Move move) {
  for (const int id :
       {move.player_id(), move.remove().target_player_id(), move.override().author_player_id()}) {
    if (id != 0 && state.SeatOf(id) < 0) {
      return Explain(Obstacle::kNoSuchPlayer, state, v1::MOVE_KIND_UNSPECIFIED, /*now=*/0);
    }
  }
  if (const int id = move.player_id()) move.set_seat(state.SeatOf(id));
  if (const int id = move.remove().target_player_id()) {
    move.mutable_remove()->set_target_seat(state.SeatOf(id));
  }
  if (const int id = move.override().author_player_id()) {
    move.mutable_override()->set_author_seat(state.SeatOf(id));
  }
  return move;
}

bool IsBlank(const v1::Guess& guess) {
  return guess.title().empty() && guess.artist().empty() && guess.year() == 0;
}

absl::Status NothingGuessed() {
  return Refusal(REASON_BAD_GUESS, "Name the title, the artist or both.");
}

// Fills the fields that the move leaves alone from the seat's earlier guess (G5).
absl::Status KeepTheRest(const State& state, Intent& intent, v1::Guess& guess) {
  v1::Guess rest = state.IsTogether() ? state.AnswerOf(intent.actor).guess()
                                      : state.draw.guess.value_or(v1::Guess());
  v1::Guess changed;
  for (const int field : intent.move->guess_fields()) {
    if (field == v1::GUESS_FIELD_TITLE) {
      changed.set_title(guess.title());
      rest.clear_title();
    } else if (field == v1::GUESS_FIELD_ARTIST) {
      changed.set_artist(guess.artist());
      rest.clear_artist();
    } else {
      changed.set_year(guess.year());
      rest.clear_year();
    }
  }
  intent.keeps_part = !IsBlank(rest);
  guess = std::move(rest);
  guess.MergeFrom(changed);
  return IsBlank(guess) ? NothingGuessed() : absl::OkStatus();
}

// The guess that a move carries, if anything was typed.
absl::StatusOr<std::optional<v1::Guess>> GuessOf(const State& state, const v1::Move& move) {
  if (!move.has_guess() && !move.challenge().has_guess()) return std::nullopt;
  const v1::Guess& typed = move.has_guess() ? move.guess() : move.challenge().guess();
  ASSIGN_OR_RETURN(v1::Guess guess, CleanGuess(typed));
  if (typed.year() != 0) RETURN_IF_ERROR(CheckYear(typed.year()));
  if (state.settings.year_to_win()) guess.set_year(typed.year());
  if (IsBlank(guess) && move.guess_fields().empty()) {
    if (move.has_challenge()) return std::nullopt;
    return NothingGuessed();
  }
  if (move.has_challenge() && !move.challenge().has_slot()) {
    return BadMove("A challenger's name for the song goes together with a slot.");
  }
  return guess;
}

absl::Status CheckStillMeant(const State& state, const v1::Move& move) {
  if (state.finished()) return absl::OkStatus();
  if (move.has_draw() && move.draw() != state.draw_number) return StaleDraw();
  if (move.challenge().has_doubted_slot() && state.draw.slot != move.challenge().doubted_slot()) {
    return Refusal(REASON_STALE_MOVE, "The card no longer lies where you doubted it.");
  }
  return absl::OkStatus();
}

Obstacle CheckIntent(const State& state, const MoveRule& rule, const Intent& intent) {
  const Obstacle obstacle = CheckMove(state, intent.actor, rule.kind);
  if (obstacle != Obstacle::kNone || rule.check_choice == nullptr) return obstacle;
  return rule.check_choice(state, intent);
}

// A move need not say who makes it, or whose guess it overrides. This finds the one way to read it
// that is legal, or several that come to the same.
class Reader {
 public:
  Reader(const State& state, int access_id, const v1::Move& move)
      : state_(state), access_id_(access_id), move_(move), rule_(*RuleOf(state, move)) {}

  void TryActor(int actor) {
    if (!move_.has_override() || move_.override().has_author_seat()) {
      Try(actor, move_.override().author_seat());
      return;
    }
    if (state_.IsTogether()) {
      for (int author = 0; author < std::max(state_.seats(), 1); ++author) Try(actor, author);
      return;
    }
    Try(actor, state_.active_seat);
    if (state_.draw.challenge) Try(actor, state_.draw.challenge->seat);
  }

  absl::StatusOr<Intent> Conclude(int64_t now) const {
    if (!legal_) {
      const Obstacle obstacle = obstacle_ == Obstacle::kNone ? Obstacle::kNeedsSeat : obstacle_;
      return Explain(obstacle, state_, rule_.kind, now, hindered_);
    }
    if (!ambiguous_) return *legal_;
    return Refusal(REASON_AMBIGUOUS_SEAT,
                   move_.has_override()
                       ? "Several guesses could be overridden: say whose."
                       : "Several of your players could do that: say which one does.");
  }

 private:
  void Try(int actor, int author) {
    const Intent intent{&move_, access_id_, actor, author};
    const Obstacle obstacle = CheckIntent(state_, rule_, intent);
    if (obstacle != Obstacle::kNone) {
      if (obstacle > obstacle_) hindered_ = actor;
      obstacle_ = std::max(obstacle_, obstacle);
    } else if (!legal_) {
      legal_ = intent;
    } else {
      ambiguous_ = ambiguous_ || rule_.actor_matters || author != legal_->author;
    }
  }

  const State& state_;
  const int access_id_;
  const v1::Move& move_;
  const MoveRule& rule_;
  std::optional<Intent> legal_;
  bool ambiguous_ = false;
  Obstacle obstacle_ = Obstacle::kNone;
  // Who met it.
  int hindered_ = kHostRole;
};

// Refuses a move for a seat or a member that the caller's token does not hold.
absl::Status CheckHolder(const State& state, int access_id, const v1::Move& move) {
  if (move.seat() < 0 || move.seat() >= state.seats()) {
    return Refusal(REASON_BAD_SEAT, "The match has no such seat.");
  }
  const Player& player = state.players[move.seat()];
  const Person* member = player.FindMember(move.player_id());
  const bool holds =
      member != nullptr ? member->access_id == access_id : player.IsHeldBy(access_id);
  if (holds || access_id == kAppAccess) return absl::OkStatus();
  return Refusal(REASON_NOT_YOUR_SEAT, "Your access token does not hold {player}'s seat.",
                 {{"player", member != nullptr ? member->name : player.name}});
}

absl::StatusOr<Intent> Read(const Draft& draft, int access_id, const v1::Move& move) {
  const State& state = draft.state();
  Reader reader(state, access_id, move);
  if (move.has_seat()) {
    RETURN_IF_ERROR(CheckHolder(state, access_id, move));
    reader.TryActor(move.seat());
    // A team is not the host, though this member is.
    if (state.players[move.seat()].is_team && access_id == state.host_access_id) {
      reader.TryActor(kHostRole);
    }
  } else {
    if (ActsAsHost(state, access_id)) reader.TryActor(kHostRole);
    for (const int seat : state.SeatsHeldBy(access_id)) reader.TryActor(seat);
  }
  return reader.Conclude(draft.now());
}

// Says which member moves for a team, where that is known (G1). One who leaves is named anyway.
void NoteMember(Draft& draft, const Intent& intent) {
  if (intent.actor == kHostRole || intent.move->has_leave()) return;
  // It would tell which seat has answered (E3).
  if (draft.state().IsTogether()) return;
  const Player& team = draft.state().players[intent.actor];
  const Person* member = team.FindMember(intent.move->player_id());
  if (member == nullptr) {
    if (std::ranges::count(team.members, intent.access_id, &Person::access_id) != 1) return;
    member = &*std::ranges::find(team.members, intent.access_id, &Person::access_id);
  }
  auto& event = *draft.AddEvent().mutable_member_moved();
  event.set_seat(intent.actor);
  event.set_player_id(member->id);
}

// Any move shows that someone is there (A2, A3).
void NoteMove(Draft& draft) {
  const State& state = draft.state();
  if (!state.started) return;
  draft.StartClock(v1::CLOCK_STALL, kStallSeconds);
  draft.quiet_turns() = 0;
  if (state.IsTogether()) return;
  const int turn_seconds = state.settings.turn_seconds();
  if (turn_seconds > 0 && !state.draw.result && !draft.clocks().IsRunning(v1::CLOCK_TURN)) {
    draft.StartClock(v1::CLOCK_TURN, turn_seconds);
  }
}

absl::Status DecideBySeats(Draft& draft, int access_id, const v1::Move& move) {
  RETURN_IF_ERROR(CheckForm(draft.state(), move));
  ASSIGN_OR_RETURN(std::optional<v1::Guess> guess, GuessOf(draft.state(), move));
  RETURN_IF_ERROR(CheckStillMeant(draft.state(), move));
  ASSIGN_OR_RETURN(Intent intent, Read(draft, access_id, move));
  if (!move.guess_fields().empty()) RETURN_IF_ERROR(KeepTheRest(draft.state(), intent, *guess));
  // A break leaves each clock the time that it had (A13).
  if (!move.has_pause() && !move.has_resume()) NoteMove(draft);
  NoteMember(draft, intent);
  RuleOf(draft.state(), move)->make(draft, intent, guess);
  return absl::OkStatus();
}

}  // namespace

absl::Status StaleDraw() {
  return Refusal(REASON_STALE_MOVE, "That was meant for another card than the one in play.");
}

absl::Status DecideMove(Draft& draft, int access_id, const v1::Move& move) {
  if (!NamesPlayersById(move)) return DecideBySeats(draft, access_id, move);
  ASSIGN_OR_RETURN(const v1::Move by_seats, WithSeats(draft.state(), move));
  return DecideBySeats(draft, access_id, by_seats);
}

}  // namespace yearworm::game::rules

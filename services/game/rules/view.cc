// The views and Redacted() of rules.h: the way to what people see. It runs for
// every move, so it overwrites messages in place: clearing them would free their parts.
#include <bit>
#include <numeric>

#include "services/game/rules/move_table.h"
#include "services/game/rules/rules.h"
#include "services/game/rules/seat_view.h"
#include "services/game/rules/standings.h"
#include "services/game/rules/take_back.h"
#include "services/game/rules/wire.h"

namespace yearworm::game::rules {
namespace {

using google::protobuf::RepeatedField;
using google::protobuf::RepeatedPtrField;

// Hands out a repeated field's messages for overwriting, and at its end drops those left over.
template <typename Message>
class Overwriter {
 public:
  explicit Overwriter(RepeatedPtrField<Message>* field) : field_(*field) {}
  Overwriter(const Overwriter&) = delete;
  Overwriter& operator=(const Overwriter&) = delete;
  ~Overwriter() {
    while (field_.size() > used_) field_.RemoveLast();
  }

  Message& Next() { return ++used_ <= field_.size() ? field_[used_ - 1] : *field_.Add(); }

 private:
  RepeatedPtrField<Message>& field_;
  int used_ = 0;
};

void ListSeats(SeatSet seats, RepeatedField<int32_t>* list) {
  list->Clear();
  for (int seat = 0; seats.any(); ++seat, seats >>= 1) {
    if (seats[0]) list->Add(seat);
  }
}

v1::Phase PhaseOf(const State& state) {
  const Draw& draw = state.draw;
  if (state.finished()) return v1::PHASE_FINISHED;
  if (!state.started) return v1::PHASE_LOBBY;
  if (draw.result) return v1::PHASE_RESULT;
  if (draw.challenge) return v1::PHASE_CHALLENGED;
  if (draw.slot) return v1::PHASE_PLACED;
  if (draw.preview_expired) return v1::PHASE_TIMED_OUT;
  return draw.link_released ? v1::PHASE_LISTENING : v1::PHASE_READY;
}

// Whoever knows a seed can deal themselves the same cards in another match.
void HideSeed(v1::Settings& settings) {
  settings.clear_seed();
  settings.set_seeded(true);
}

void ListTurns(const State& state, v1::AllowedMove& take_back) {
  for (const auto [number, seat] : TurnsWithinReach(state)) {
    v1::ReachableTurn& turn = *take_back.add_turns();
    turn.set_number(number);
    if (seat != kEverySeat) turn.set_seat(seat);
  }
}

void FillMoves(const State& state, int actor, RepeatedPtrField<v1::AllowedMove>* list) {
  Overwriter moves(list);
  for (uint32_t kinds = OpenKinds(state, actor); kinds != 0; kinds &= kinds - 1) {
    const auto kind = static_cast<v1::MoveKind>(std::countr_zero(kinds));
    const MoveRule& rule = *RuleOf(state, kind);
    SeatSet seats;
    if (state.IsCrowd()) {
      if (kind == v1::MOVE_KIND_REMOVE && !IsHost(state, actor)) continue;
    } else if (rule.seats != nullptr) {
      seats = rule.seats(state, actor);
      if (seats.none()) continue;
    }
    v1::AllowedMove& move = moves.Next();
    move.set_kind(kind);
    move.set_cost(CostOf(state, kind));
    ListSeats(seats, move.mutable_seats());
    move.clear_turns();
    if (kind == v1::MOVE_KIND_TAKE_BACK) ListTurns(state, move);
    move.clear_slots();
    if (rule.check_slot == nullptr) continue;
    for (int slot = 0; slot <= std::ssize(TimelineToPlaceOn(state, actor)); ++slot) {
      if (rule.check_slot(state, slot) == Obstacle::kNone) move.add_slots(slot);
    }
  }
}

// All but the timeline, an answer, and what only Together has.
void FillPlayer(const State& state, int seat, bool with_moves, v1::Player& view) {
  const Player& player = state.players[seat];
  ShowPlayer(player, view);
  if (with_moves) FillMoves(state, seat, view.mutable_allowed_moves());
  Overwriter members(view.mutable_members());
  for (const Person& person : player.members) ShowMember(person, members.Next());
}

void FillTurn(const State& state, v1::Turn& turn) {
  const Draw& draw = state.draw;
  turn.Clear();
  turn.set_number(state.turn_number);
  turn.set_draw(state.draw_number);
  if (draw.link_released) {
    if (!draw.song.qr_payload_is_search() || draw.result)
      turn.set_qr_payload(draw.song.qr_payload());
    turn.set_qr_payload_is_search(draw.song.qr_payload_is_search());
  }
  if (draw.slot) turn.set_slot(*draw.slot);
  turn.set_has_guess(draw.guess.has_value());
  if (draw.challenge) {
    v1::ChallengeCall& call = *turn.mutable_challenge();
    call.set_seat(draw.challenge->seat);
    if (draw.challenge->slot) call.set_slot(*draw.challenge->slot);
    call.set_has_guess(draw.challenge->guess.has_value());
    call.set_lapsed(draw.challenge->lapsed);
  }
  ListSeats(draw.passed, turn.mutable_passed_seats());
  if (draw.result) *turn.mutable_result() = *draw.result;
}

void FillClocks(const State& state, v1::Match& view) {
  Overwriter deadlines(view.mutable_deadlines());
  view.clear_paused_clocks();
  for (const v1::Clock clock : kAllClocks) {
    if (!state.clocks.IsRunning(clock)) continue;
    const int64_t micros = state.clocks.Deadline(clock);
    if (state.paused) {
      v1::PausedClock& paused = *view.add_paused_clocks();
      paused.set_clock(clock);
      paused.set_millis_left((micros - state.change_time) / 1000);
      continue;
    }
    v1::Deadline& deadline = deadlines.Next();
    deadline.set_clock(clock);
    deadline.mutable_expire_time()->set_seconds(micros / kMicrosPerSecond);
    deadline.mutable_expire_time()->set_nanos(micros % kMicrosPerSecond * 1000);
  }
}

// All but the players.
void FillMatch(const State& state, v1::Match& view) {
  view.set_match_id(state.match_id);
  view.set_version(state.version);
  view.set_join_code(state.join_code);
  view.set_link_code(state.link_code);
  *view.mutable_settings() = state.settings;
  if (state.settings.has_seed()) {
    HideSeed(*view.mutable_settings());
    if (state.finished()) view.mutable_settings()->set_seed(state.settings.seed());
  }
  view.set_paused(state.paused);
  view.set_stalled(state.stalled && !state.finished());
  view.set_phase(PhaseOf(state));
  view.set_finished(state.finished());
  if (state.IsTogether()) {
    view.clear_active_seat();
    FillCrowd(state, *view.mutable_crowd());
  } else {
    view.set_active_seat(state.active_seat);
    view.clear_crowd();
  }
  view.set_cards_left(state.cards_left());
  view.set_host_access_id(state.host_access_id);
  view.set_end_reason(state.end_reason);
  view.set_rematch_id(state.rematch_id);
  view.set_locked(state.locked);
  view.set_round(state.round);
  view.set_last_round(IsLastRound(state));

  view.clear_turn_order();
  for (const int seat : state.turn_order) {
    if (state.IsPlaying(seat)) view.add_turn_order(seat);
  }
  view.clear_winner_seats();
  for (int seat = 0; state.finished() && seat < state.seats(); ++seat) {
    if (state.players[seat].rank == 1 && view.winner_seats_size() < kMaxPlayers)
      view.add_winner_seats(seat);
  }
  FillTurn(state, *view.mutable_turn());
  FillClocks(state, view);
  FillMoves(state, kHostRole, view.mutable_host_moves());
  ListSeats(AwaitedSeats(state), view.mutable_awaited_seats());
}

}  // namespace

std::optional<v1::Event> Redacted(const v1::Event& event) {
  std::optional<v1::Event> shown;
  if (event.link_released().qr_payload_is_search()) {
    shown.emplace(event).mutable_link_released()->clear_qr_payload();
  } else if (event.match_created().settings().has_seed()) {
    HideSeed(*shown.emplace(event).mutable_match_created()->mutable_settings());
  } else if (event.settings_changed().settings().has_seed()) {
    HideSeed(*shown.emplace(event).mutable_settings_changed()->mutable_settings());
  } else if (event.match_started().settings().has_seed()) {
    HideSeed(*shown.emplace(event).mutable_match_started()->mutable_settings());
  } else if (event.match_finished().ranks_size() > kMaxPlayers) {
    auto& finish = *shown.emplace(event).mutable_match_finished();
    finish.clear_ranks();
    finish.mutable_winner_seats()->Truncate(std::min(finish.winner_seats_size(), kMaxPlayers));
  }
  return shown;
}

std::string EncodeTimeline(const Timeline& timeline, bool with_links) {
  std::string bytes;
  v1::Card shown;
  for (const Card& card : timeline) {
    shown.set_title(card.title);
    shown.set_artist(card.artist);
    shown.set_year(card.year);
    if (with_links) {
      shown.set_link(card.link);
      shown.set_song_key(card.song_key);
    }
    AppendField(v1::Player::kTimelineFieldNumber, shown, bytes);
  }
  return bytes;
}

bool HasOwnView(const State& state, Onlooker onlooker) {
  if (onlooker.access_id == kViewerAccess) return true;
  if (onlooker.access_id <= 0) return false;
  return state.IsTogether() ||
         (onlooker.own_guess && state.draw.guess && state.active().IsHeldBy(onlooker.access_id));
}

void AppendAllButPlayers(const State& state, std::string& out) {
  // Kept from one view to the next, to reuse its memory.
  thread_local v1::Match match;
  FillMatch(state, match);
  std::ignore = match.AppendToString(&out);
}

void AppendPlayers(const State& state, std::string& out, Onlooker onlooker) {
  // The timelines are most of a view and seldom change, so their bytes are kept in the state.
  const auto append = [&](int seat, const v1::Player& shown) {
    const Player& player = state.players[seat];
    const std::string with_links = state.finished() ? EncodeTimeline(player.timeline, true) : "";
    AppendField(v1::Match::kPlayersFieldNumber, shown, out,
                state.finished() ? with_links : player.timeline_bytes);
  };
  if (!state.IsTogether() && !HasOwnView(state, onlooker)) {
    thread_local v1::Player shown;
    for (int seat = 0; seat < state.seats(); ++seat) {
      FillPlayer(state, seat, /*with_moves=*/true, shown);
      append(seat, shown);
    }
    return;
  }
  FewSeats seats = state.SeatsHeldBy(onlooker.access_id);
  if (!state.IsCrowd()) {
    seats.resize(state.seats());
    std::iota(seats.begin(), seats.end(), 0);
  }
  for (const int seat : seats) {
    const bool own = state.players[seat].IsHeldBy(onlooker.access_id);
    v1::Player shown;
    // In Together, the moves that are open would tell what a seat has answered so far.
    FillPlayer(state, seat, /*with_moves=*/own || !state.IsTogether(), shown);
    if (state.IsTogether()) ShowInRound(state, seat, shown);
    if (own) ShowOwnAnswer(state, seat, onlooker.access_id, shown);
    append(seat, shown);
  }
}

void AppendView(const State& state, std::string& out, Onlooker onlooker) {
  if (onlooker.access_id == kViewerAccess) {
    v1::Match view;
    FillView(state, view);
    HideFromViewers(view);
    std::ignore = view.AppendToString(&out);
    return;
  }
  AppendAllButPlayers(state, out);
  AppendPlayers(state, out, onlooker);
}

void FillView(const State& state, v1::Match& view, Onlooker onlooker) {
  std::string bytes;
  AppendView(state, bytes, onlooker);
  std::ignore = view.ParseFromString(bytes);
}

}  // namespace yearworm::game::rules

#include "tests/rules/invariants.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/timestamp.h"
#include "services/game/rules/eraser.h"
#include "services/game/rules/records.h"

namespace yearworm::game::rules {
namespace {

constexpr absl::string_view kSongMark = "~song";

int IndexAfterMark(const char* mark) { return std::strtol(mark + kSongMark.size(), nullptr, 10); }

bool ListsProgress(const v1::Player& player) {
  for (const v1::AllowedMove& move : player.allowed_moves()) {
    if (move.kind() == v1::MOVE_KIND_PLAY || move.kind() == v1::MOVE_KIND_REVEAL ||
        move.kind() == v1::MOVE_KIND_NEXT || move.kind() == v1::MOVE_KIND_PLACE) {
      return true;
    }
  }
  return false;
}

// Finishing and leaving don't count: the match must be able to go on.
void CheckNotStuck(const v1::Match& view) {
  if (view.finished() || view.phase() == v1::PHASE_LOBBY) return;
  if (view.paused()) {
    Require(
        std::ranges::count(view.host_moves(), v1::MOVE_KIND_RESUME, &v1::AllowedMove::kind) == 1,
        "a paused match can be resumed");
    return;
  }
  Require(!view.awaited_seats().empty(), "the match waits for someone");
  bool goes_on = false;
  for (const v1::Player& player : view.players()) {
    goes_on = goes_on || ListsProgress(player);
    Require(!player.departed() || player.allowed_moves().empty(), "a departed seat has no moves");
  }
  for (const v1::Deadline& deadline : view.deadlines()) {
    goes_on = goes_on || deadline.clock() != v1::CLOCK_STALL;
  }
  Require(goes_on, "someone can still move");
}

std::string WithoutTypedText(v1::Match view) {
  view.mutable_settings()->clear_first_player();
  for (v1::Player& player : *view.mutable_players()) {
    player.clear_name();
    player.clear_erased();
    for (v1::Member& member : *player.mutable_members()) {
      member.clear_name();
      member.clear_erased();
    }
  }
  v1::Result& result = *view.mutable_turn()->mutable_result();
  result.mutable_placement()->clear_guess();
  result.mutable_challenge()->clear_guess();
  return view.SerializeAsString();
}

}  // namespace

stored::Song MarkedSong(int index, int year) {
  stored::Song song;
  song.set_title(absl::StrCat("T", kSongMark, index, "."));
  song.set_artist(absl::StrCat("A", kSongMark, index, "."));
  song.set_year(year);
  song.set_qr_payload(absl::StrCat("link:", index));
  return song;
}

uint64_t FromEnvironment(const char* name, uint64_t fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoull(value) : fallback;
}

void Require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(absl::StrCat("It does not hold that ", what, "."));
}

void Invariants::CheckRow(const stored::Outcome& row, const v1::Match& view) {
  for (const v1::Event& event : row.events()) {
    Follow(event);
    if (event.has_turn_taken_back()) FollowTakeBack(event.turn_taken_back(), view);
    if (event.has_turn_started()) {
      turn_starts_[event.turn_started().number()] = {view.players().begin(), view.players().end()};
    }
  }
  for (const v1::Event& event : row.events()) {
    const v1::Event shown = Redacted(event).value_or(event);
    std::ignore = shown.SerializeToString(&other_bytes_);
    CheckPublic(other_bytes_);
    Require(!shown.match_created().settings().has_seed() &&
                !shown.settings_changed().settings().has_seed() &&
                !shown.match_started().settings().has_seed(),
            "no event has the seed");
    if (event.has_passed_over()) ++passed_over_[event.passed_over().seat()];
    if (event.card_revealed().result().has_placement())
      passed_over_.erase(event.card_revealed().result().placement().seat());
  }
  Require(view.finished() || !view.settings().has_seed(), "only the last view has the seed");
  CheckPause(row, view);
  std::ignore = view.SerializeToString(&view_bytes_);
  CheckPublic(view_bytes_);
  for (int seat = 0; seat < view.players_size(); ++seat) {
    const int tokens = view.players(seat).tokens();
    Require(tokens >= 0 && tokens <= 5, "tokens stay within 0 to 5");
    Require(tokens == tokens_[seat], "the events account for every token");
  }
  CheckCards(view);
  CheckNotStuck(view);
  CheckReplay(log_.emplace_back(row.SerializeAsString()));
}

void Invariants::CheckGuestsMove(const v1::Move& move, const v1::Match& view) {
  Require(!view.paused() || move.has_leave(), "a guest can only leave a paused match");
  Require(!move.has_pass_over() || view.stalled(), "a guest passes over only after a stall");
  Require(!move.has_remove() || passed_over_[move.remove().target_seat()] >= 2,
          "a guest removes only a seat that was passed over twice");
}

void Invariants::CheckPause(const stored::Outcome& row, const v1::Match& view) {
  const std::vector<int> before = std::exchange(paused_millis_, {});
  for (const v1::PausedClock& clock : view.paused_clocks())
    paused_millis_.push_back(clock.millis_left());
  Require(!view.paused() || view.deadlines().empty(), "no clock runs in a pause");
  if (before.empty() || row.events_size() != 1 || !row.events(0).has_pause_changed()) return;
  std::vector<int> after;
  for (const v1::Deadline& deadline : view.deadlines()) {
    after.push_back(absl::ToInt64Milliseconds(FromProto(deadline.expire_time()) -
                                              absl::FromUnixMicros(row.time_micros())));
  }
  Require(after == before, "after a pause each clock has the time that it had left");
}

void Invariants::Follow(const v1::Event& event) {
  const v1::Result* result = nullptr;
  if (event.has_card_revealed()) result = &event.card_revealed().result();
  if (event.has_name_overridden()) result = &event.name_overridden().result();
  if (event.has_year_corrected()) result = &event.year_corrected().result();
  if (result != nullptr) {
    face_down_ = -1;
    result_is_discard_ = result->fate() == v1::CARD_FATE_DISCARDED;
  } else if (event.has_starter_dealt()) {
    ++cards_taken_;
  } else if (event.card_drawn().same_card()) {
    Require(face_down_ >= 0, "a take-back gives nobody a card whose answer they have seen");
  } else if (event.has_card_drawn()) {
    Require(face_down_ < 0, "one card is in play at a time");
    face_down_ = cards_taken_++;
    discarded_ += std::exchange(result_is_discard_, false) ? 1 : 0;
  } else if (event.has_card_discarded()) {
    face_down_ = -1;
    ++discarded_;
  } else if (event.has_tokens_changed()) {
    tokens_[event.tokens_changed().seat()] += event.tokens_changed().change();
  }
}

void Invariants::FollowTakeBack(const v1::Event::TurnTakenBack& take_back, const v1::Match& view) {
  if (take_back.has_owner_seat()) ++discarded_;
  Require(take_back.number() + 1 >= turn_starts_.rbegin()->first, "a take-back reaches one turn");
  const std::vector<v1::Player>& before = turn_starts_.at(take_back.number());
  const auto same_card = [](const v1::Card& a, const v1::Card& b) {
    return a.title() == b.title();
  };
  for (int seat = 0; seat < std::ssize(before); ++seat) {
    const v1::Player& now = view.players(seat);
    Require(now.tokens() == before[seat].tokens() &&
                std::ranges::equal(now.timeline(), before[seat].timeline(), same_card),
            "a take-back returns timelines and tokens to how the turn began");
  }
}

void Invariants::CheckPublic(absl::string_view bytes) const {
  for (size_t at = bytes.find('~'); at != absl::string_view::npos; at = bytes.find('~', at + 1)) {
    if (absl::StartsWith(bytes.substr(at), kSongMark)) {
      const int index = IndexAfterMark(bytes.data() + at);
      Require(index < cards_taken_ && index != face_down_, "no unrevealed song is public");
    } else if (absl::StartsWith(bytes.substr(at), "~guess~")) {
      Require(face_down_ < 0, "no unrevealed guess is public");
    }
  }
}

void Invariants::CheckCards(const v1::Match& view) {
  if (cards_taken_ == 0) return;
  int cards = view.cards_left() + discarded_ + (face_down_ >= 0 || result_is_discard_ ? 1 : 0);
  held_.assign(deck_size_, false);
  for (const v1::Player& player : view.players()) {
    cards += player.timeline_size();
    int previous_year = 0;
    for (const v1::Card& card : player.timeline()) {
      Require(std::exchange(previous_year, card.year()) <= card.year(), "timelines are sorted");
      const int index = IndexAfterMark(card.title().c_str() + 1);
      Require(!held_[index], "no song appears twice");
      held_[index] = true;
    }
  }
  Require(cards == deck_size_, "cards are conserved");
}

// A year cannot be marked, so this shows instead that no secret has any bearing on the view.
void Invariants::CheckReplay(const std::string& stored_row) {
  Require(parsed_.ParseFromString(stored_row), "a stored row parses");
  stored::Secret& secret = *parsed_.mutable_secret();
  for (stored::Song& song : *secret.mutable_dealt()) {
    song.set_title("other");
    song.set_artist("other");
    song.set_year(1234);
  }
  if (secret.has_guess()) secret.mutable_guess()->Clear();
  Apply(parsed_, twin_);
  // A view must not depend on what its message held before.
  if (twin_.version % 16 == 0) twin_view_ = v1::Match();
  FillView(twin_, twin_view_);
  std::ignore = twin_view_.SerializeToString(&other_bytes_);
  Require(other_bytes_ == view_bytes_, "a replay with other secrets gives the same view");
  for (const Player& player : twin_.players) {
    Require(player.timeline_bytes == EncodeTimeline(player.timeline, false),
            "a view has each timeline as it is now");
  }
}

stored::Outcome Invariants::CheckErasure(const std::string& name, const v1::Match& live,
                                         absl::Time now) const {
  std::vector<stored::Outcome> rows(log_.size());
  Eraser eraser({.name = name});
  for (size_t i = 0; i < rows.size(); ++i) {
    std::ignore = rows[i].ParseFromString(log_[i]);
    eraser.Read(rows[i]);
  }
  for (const RewrittenRow& row : eraser.RewrittenRows()) rows[row.version - 1] = row.outcome;
  State state;
  v1::Match view;
  for (const stored::Outcome& row : rows) {
    Apply(row, state);
    FillView(state, view);
    Require(!absl::EqualsIgnoreCase(view.settings().first_player(), name),
            "no version has an erased first player");
    const v1::Result& result = view.turn().result();
    for (const v1::Attempt& attempt : {result.placement(), result.challenge()}) {
      const bool typed = !attempt.guess().title().empty() || !attempt.guess().artist().empty();
      Require(!typed || !view.players(attempt.seat()).erased(),
              "no version has an erased player's guess");
    }
    for (const v1::Player& player : view.players()) {
      Require(player.name() != name, "no version has an erased name");
      for (const v1::Member& member : player.members()) {
        Require(member.name() != name, "no version has an erased member's name");
      }
    }
  }
  Require(WithoutTypedText(view) == WithoutTypedText(live), "an erasure changes only typed text");
  return eraser.Notice(now);
}

void Invariants::CheckReload(const State& live) const {
  State loaded;
  stored::Outcome row;
  for (const std::string& bytes : log_) {
    std::ignore = row.ParseFromString(bytes);
    Apply(row, loaded);
  }
  const auto secrets = [](const State& state) {
    const Draw& draw = state.draw;
    const v1::Guess none;
    std::string standings;
    for (const auto& [key, standing] : StandingsOf(state))
      standings += standing.SerializeAsString();
    return std::make_tuple(
        state.hand, state.token_hashes, state.clocks, state.quiet_turns, state.cards_taken,
        state.settings_bytes, state.play_bytes, state.change_time, state.dealt_keys,
        state.removal_versions, state.revoked_access_ids, state.players_joined,
        state.players_erased, state.stalled, state.any_card_revealed, state.heard_before,
        state.token_changes, state.teams_before_co_op.size(), state.previous_turn.has_value(),
        state.chosen_settings.SerializeAsString(), draw.placements, draw.guesses, draw.corrections,
        standings, draw.song.SerializeAsString(), draw.guess.value_or(none).SerializeAsString(),
        draw.challenge.value_or(Challenge()).guess.value_or(none).SerializeAsString());
  };
  Require(secrets(loaded) == secrets(live), "a reload gives the same secrets");
  v1::Match view;
  FillView(loaded, view);
  Require(view.SerializeAsString() == view_bytes_, "a reload gives the same view");
}

}  // namespace yearworm::game::rules

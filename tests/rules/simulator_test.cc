// Plays random legal and illegal commands under random settings, and holds every row to the
// invariants. Match i uses the seed YEARWORM_SEED + i, and YEARWORM_SIMULATED_MATCHES says how many
// are played.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/game/rules/checkpoint.h"
#include "services/game/rules/legality.h"
#include "tests/rules/invariants.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using AllowedMoves = google::protobuf::RepeatedPtrField<v1::AllowedMove>;

// What the matches came across, so that the test can tell that it tests something.
struct Coverage {
  std::set<int> moves, events, clocks, end_reasons, player_counts;
  int64_t rows = 0;
  int64_t refusals = 0;
};

template <typename List>
bool Has(const List& list, int value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

// The oracle: what the API's comments say that a view promises.
bool Lists(const AllowedMoves& allowed, v1::MoveKind kind, const v1::Move& move) {
  const auto entry = std::find_if(allowed.begin(), allowed.end(),
                                  [kind](const auto& listed) { return listed.kind() == kind; });
  if (entry == allowed.end()) return false;
  if (move.has_place()) return Has(entry->slots(), move.place().slot());
  if (move.has_remove()) return Has(entry->seats(), move.remove().target_seat());
  if (move.has_override()) return Has(entry->seats(), move.override().author_seat());
  if (const int turn = move.take_back().turn(); turn != 0) {
    return std::ranges::count(entry->turns(), turn, &v1::ReachableTurn::number) > 0;
  }
  if (!move.has_challenge()) return true;
  return move.challenge().has_slot() ? Has(entry->slots(), move.challenge().slot())
                                     : entry->cost() > 0;
}

bool Holds(int access_id, const v1::Player& player) {
  if (player.members().empty()) return player.access_id() == access_id;
  return std::ranges::count(player.members(), access_id, &v1::Member::access_id) > 0;
}

bool Promises(const v1::Match& view, int access_id, v1::MoveKind kind, const v1::Move& move) {
  bool as_host = !move.has_seat();
  int ways = 0;
  for (int seat = 0; seat < view.players_size(); ++seat) {
    const v1::Player& player = view.players(seat);
    if (!Holds(access_id, player) || (move.has_seat() && move.seat() != seat)) continue;
    if (Lists(player.allowed_moves(), kind, move)) ++ways;
    if (!player.members().empty()) as_host = true;
  }
  if (as_host && access_id == view.host_access_id() && Lists(view.host_moves(), kind, move)) ++ways;
  return move.has_challenge() || move.has_pass() || move.has_leave() ? ways == 1 : ways > 0;
}

class Simulation {
 public:
  Simulation(uint64_t seed, Coverage& coverage)
      : random_(seed * 0x9E3779B97F4A7C15U),
        coverage_(coverage),
        players_(OneIn(6) ? Between(1, kMaxPlayers) : Between(1, 4)),
        deck_(RandomDeck()),
        invariants_(deck_.size()) {}

  void Run() {
    const v1::Settings settings = RandomSettings();
    Create create{"id", "code", "1", NewNames(Between(0, 2)), &settings};
    if (OneIn(4)) create.player_teams = RandomTeams(create.player_names.size());
    Require(Submit({.action = create}), "a match can be created");
    while (names_used_ < players_) JoinSomeone();
    const int reload_step = Between(1, 60);
    for (int step = 0; !state_.finished(); ++step) {
      Require(step < 100'000, "the match ends");
      Step();
      if (step % kStepsPerCheckpoint == reload_step % kStepsPerCheckpoint) GoOnFromCheckpoint();
      if (step == reload_step) invariants_.CheckReload(state_);
    }
    TryRandomMove();
    invariants_.CheckReload(state_);
    coverage_.end_reasons.insert(view_.end_reason());
    coverage_.player_counts.insert(state_.seats());
  }

 private:
  static constexpr int kStepsPerCheckpoint = 16;

  // Whatever a checkpoint lost would show against the invariants, which follow the rows.
  void GoOnFromCheckpoint() {
    std::string before, after;
    AppendView(state_, before);
    stored::Checkpoint::State saved;
    Save(state_, saved);
    state_ = Restore(saved);
    AppendView(state_, after);
    Require(after == before, "a checkpoint gives the same view");
  }

  // The standard distributions differ between libraries, and a seed must replay anywhere.
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool OneIn(int odds) { return Between(1, odds) == 1; }

  std::vector<stored::Song> RandomDeck() {
    std::vector<stored::Song> deck(players_ + (OneIn(4) ? Between(0, 3) : Between(4, 30)));
    const int years = OneIn(2) ? Between(1, 4) : 60;
    for (size_t i = 0; i < deck.size(); ++i) deck[i] = MarkedSong(i, 1960 + Between(1, years));
    for (stored::Song& song : deck) {
      song.set_qr_payload_is_search(OneIn(3));
      if (song.qr_payload_is_search()) song.set_qr_payload(song.title());
    }
    return deck;
  }

  v1::Settings RandomSettings() {
    v1::Settings s;
    s.set_mode(static_cast<v1::Mode>(Between(0, v1::Mode_MAX)));
    if (!OneIn(8)) s.set_target(Between(2, 5));
    if (OneIn(3)) s.set_first_player(absl::StrCat("p", Between(0, players_ - 1)));
    if (OneIn(4)) s.set_starting_tokens(Between(0, 5));
    if (OneIn(4)) s.set_name_bonus(static_cast<v1::NameRule>(Between(0, v1::NameRule_MAX)));
    if (OneIn(4)) s.set_name_to_win(static_cast<v1::NameRule>(Between(0, v1::NameRule_MAX)));
    if (OneIn(4)) s.set_refund_winning_challenge(OneIn(2));
    if (OneIn(4)) s.set_preview_seconds(RandomSeconds());
    if (OneIn(2)) s.set_challenge_window_seconds(RandomSeconds());
    if (OneIn(4)) s.set_challenge_answer_seconds(1 + RandomSeconds());
    if (OneIn(4)) s.set_result_seconds(RandomSeconds());
    if (OneIn(3)) s.set_turn_seconds(RandomSeconds());
    if (OneIn(3)) s.set_forgive_typos(true);
    if (OneIn(3)) s.set_allow_late_joins(true);
    if (OneIn(4)) s.set_host_only_finish(true);
    if (OneIn(4)) s.set_rounds(Between(0, 3));
    if (OneIn(8)) s.set_year_to_win(OneIn(2));
    if (OneIn(4)) s.set_seed(Between(0, 9));
    return s;
  }

  int RandomSeconds() { return OneIn(10) ? 200 : Between(0, 8); }

  std::vector<std::string> NewNames(int count) {
    std::vector<std::string> names(count);
    for (std::string& name : names) name = absl::StrCat("P", names_used_++);
    return names;
  }

  // An empty one is a seat of one's own.
  std::vector<std::string> RandomTeams(size_t count) {
    std::vector<std::string> teams(count);
    for (std::string& team : teams) team = OneIn(3) ? "" : absl::StrCat("Team ", Between(0, 1));
    return teams;
  }

  std::string NewTokenHash() const { return absl::StrCat(state_.token_hashes.size() + 1); }
  int AnyAccessId() { return Between(1, state_.token_hashes.size()); }

  void JoinSomeone() {
    const int room = std::max(1, kMaxPlayers - state_.seats());
    Join join{NewTokenHash(), NewNames(std::min(room, Between(0, 3)))};
    // A new team, or one of the seats that are there.
    if (OneIn(5)) join.team = absl::StrCat(OneIn(3) ? "P" : "Team ", Between(0, 2));
    Submit({.action = join});
  }

  // A single player, or any member of a team.
  const Person& SomeoneIn(int seat) {
    const Player& player = state_.players[seat];
    return player.members.empty() ? player : player.members[Between(0, player.members.size() - 1)];
  }

  void RemoveMember() {
    if (state_.players.empty()) return;
    v1::Move move;
    move.mutable_remove()->set_target_player_id(SomeoneIn(Between(0, state_.seats() - 1)).id);
    Submit({AnyAccessId(), MakeMove{&move}});
  }

  void Step() {
    const int roll = Between(0, 999);
    if (roll < 2) {
      Submit({.action = End{OneIn(2) ? v1::END_REASON_OPERATOR : v1::END_REASON_EXPIRED}});
    } else if (roll < 12) {
      JoinSomeone();
    } else if (roll < 22) {
      Submit({AnyAccessId(), ReassignSeat{Between(-1, state_.seats()), NewTokenHash()}});
    } else if (roll < 37) {
      KeepOrder();
    } else if (roll < 39) {
      const int seat = Between(0, state_.seats());
      if (seat == state_.seats()) return;
      Commit(invariants_.CheckErasure(SomeoneIn(seat).name, view_, now_));
    } else if (roll < 42) {
      RemoveMember();
    } else if (roll < 155) {
      Wait(OneIn(12) ? absl::Seconds(130) : absl::Seconds(Between(0, 6)));
    } else if (roll < 450) {
      TryRandomMove();
    } else if (state_.started) {
      TryListedMove();
    } else if (OneIn(4)) {
      const v1::Settings changes = RandomSettings();
      Submit({AnyAccessId(), UpdateLobby{&changes, nullptr}});
    } else if (OneIn(4)) {
      const int caller = AnyAccessId();
      const bool may = caller == view_.host_access_id() || (view_.stalled() && !view_.paused());
      Require(!Submit({caller, Start{}}) || may, "a guest starts only a lobby that has stalled");
    } else if (!Submit({state_.host_access_id, Start{}}) && OneIn(4)) {
      Submit({.action = End{v1::END_REASON_EXPIRED}});
    }
  }

  void KeepOrder() {
    const std::vector<Command> commands = {{.action = Lock{OneIn(2)}},
                                           {.action = ChangeJoinCode{"other code"}},
                                           {.action = ChangeWatchCode{}},
                                           {.action = RevokeAccess{AnyAccessId()}},
                                           {.action = TransferHost{AnyAccessId()}},
                                           {.action = ReissueHostToken{NewTokenHash()}}};
    Command command = commands[Between(0, commands.size() - 1)];
    command.access_id = OneIn(3) ? kAppAccess : AnyAccessId();
    const bool may = command.access_id == kAppAccess || command.access_id == state_.host_access_id;
    Require(!Submit(command) || may, "only the host keeps order");
  }

  void Wait(absl::Duration duration) {
    // Time-outs come on the dot, or all late, as after an outage.
    const absl::Time end = now_ + duration;
    if (OneIn(4)) now_ = end;
    for (auto due = NextDeadline(state_); due && *due <= end; due = NextDeadline(state_)) {
      now_ = std::max(now_, *due);
      Require(Submit({.action = TimeOut{}}), "a time-out that is due succeeds");
    }
    now_ = end;
  }

  void TryRandomMove() {
    const int seat = Between(-1, state_.seats());
    const bool holder = state_.IsPlaying(seat) && !OneIn(5);
    const auto kind = static_cast<v1::MoveKind>(Between(1, v1::MoveKind_MAX));
    TryMove(holder ? SomeoneIn(seat).access_id : AnyAccessId(), seat, kind);
  }

  void TryListedMove() {
    const int seat = OneIn(2) ? state_.active_seat : Between(kHostRole, state_.seats() - 1);
    const bool host = seat == kHostRole;
    const AllowedMoves& moves = host ? view_.host_moves() : view_.players(seat).allowed_moves();
    if (moves.empty()) return;
    // The first moves of a list are those of play, and the last the disruptive ones.
    const int index = std::min(Between(0, moves.size() - 1), Between(0, moves.size() - 1));
    TryMove(host ? view_.host_access_id() : SomeoneIn(seat).access_id, seat, moves[index].kind());
  }

  void FillGuess(v1::Guess& guess) {
    const auto field = [this](const std::string& right) {
      return OneIn(2) ? right : OneIn(2) ? right + "x" : kMarkedGuess;
    };
    guess.set_title(state_.draw.link_released ? field(state_.draw.song.title()) : kMarkedGuess);
    if (!OneIn(4)) guess.set_artist(field(state_.draw.song.artist()));
    if (!OneIn(4)) guess.set_year(OneIn(3) ? 1961 : state_.draw.song.year());
  }

  v1::Move RandomMove(v1::MoveKind kind) {
    v1::Move move;
    v1::Move::GetReflection()->MutableMessage(
        &move, v1::Move::descriptor()->FindOneofByName("kind")->field(kind - 1));
    const int cards = state_.started ? state_.active().timeline.size() : 1;
    const int slot = OneIn(10) ? Between(-1, cards + 1) : Between(0, cards);
    const int someone = OneIn(2) ? state_.active_seat : Between(-1, state_.seats());
    if (move.has_place()) move.mutable_place()->set_slot(slot);
    if (move.has_guess()) FillGuess(*move.mutable_guess());
    if (move.has_remove()) move.mutable_remove()->set_target_seat(someone);
    if (move.has_override()) move.mutable_override()->set_author_seat(someone);
    if (move.has_take_back() && !OneIn(3))
      move.mutable_take_back()->set_turn(state_.turn_number - Between(0, 2));
    if (move.has_correct()) move.mutable_correct()->set_year(Between(1959, 1970));
    if (move.has_challenge() && !OneIn(3)) {
      move.mutable_challenge()->set_slot(slot);
      if (!OneIn(4)) FillGuess(*move.mutable_challenge()->mutable_guess());
    }
    return move;
  }

  void TryMove(int access_id, int seat, v1::MoveKind kind) {
    v1::Move move = RandomMove(kind);
    if (seat != kHostRole && !OneIn(4)) move.set_seat(seat);
    const absl::StatusOr<stored::Outcome> outcome = DecideWithDeck({access_id, MakeMove{&move}});
    if (outcome.ok() != Promises(view_, access_id, kind, move)) {
      throw std::logic_error(absl::StrCat("The view disagrees with '", outcome.status().ToString(),
                                          "' for ", move.ShortDebugString()));
    }
    // Moves that shorten a match are always judged, but seldom made.
    const int odds = move.has_finish()                                           ? 100
                     : move.has_leave() || move.has_remove() || move.has_pause() ? 20
                                                                                 : 1;
    if (!outcome.ok() || !OneIn(odds)) return;
    coverage_.moves.insert(kind);
    if (access_id != view_.host_access_id()) invariants_.CheckGuestsMove(move, view_);
    Commit(*outcome);
    Wait(absl::ZeroDuration());
  }

  bool Submit(const Command& command) {
    const absl::StatusOr<stored::Outcome> outcome = DecideWithDeck(command);
    if (outcome.ok()) Commit(*outcome);
    if (outcome.ok() && !std::holds_alternative<TimeOut>(command.action))
      Wait(absl::ZeroDuration());
    return outcome.ok();
  }

  // Tops the hand up now and then, and whenever a command needs it.
  absl::StatusOr<stored::Outcome> DecideWithDeck(Command command) {
    std::optional<Supply> supply;
    if (state_.started && OneIn(30)) supply = DealFrom(deck_, state_);
    command.supply = supply ? &*supply : nullptr;
    absl::StatusOr<stored::Outcome> outcome = Decide(state_, command, now_);
    if (absl::IsUnavailable(outcome.status())) {
      supply = DealFrom(deck_, state_);
      Require(supply.has_value(), "a match that is out of cards asks for more");
      command.supply = &*supply;
      outcome = Decide(state_, command, now_);
      Require(!absl::IsUnavailable(outcome.status()), "one deal is enough for any command");
    }
    if (!outcome.ok()) {
      // That it changes nothing shows at the next row, where the replay has never seen it.
      ++coverage_.refusals;
      Require(outcome.status().message().back() == '.', "a refusal is a sentence");
      invariants_.CheckPublic(outcome.status().message());
    }
    return outcome;
  }

  void Commit(const stored::Outcome& outcome) {
    Apply(outcome, state_);
    FillView(state_, view_);
    invariants_.CheckRow(outcome, view_);
    Require(!RemovalVersion(state_, state_.host_access_id), "the host's token works");
    ++coverage_.rows;
    for (const v1::Event& event : outcome.events()) {
      coverage_.events.insert(event.kind_case());
      if (event.has_clock_expired()) coverage_.clocks.insert(event.clock_expired().clock());
    }
  }

  std::mt19937_64 random_;
  Coverage& coverage_;
  const int players_;
  const std::vector<stored::Song> deck_;
  Invariants invariants_;
  int names_used_ = 0;
  absl::Time now_ = absl::FromUnixSeconds(1'700'000'000);
  State state_;
  v1::Match view_;
};

TEST(Simulator, RandomMatchesKeepEveryInvariant) {
  constexpr uint64_t kDefaultMatches = 5000;
  const uint64_t matches = FromEnvironment("YEARWORM_SIMULATED_MATCHES", kDefaultMatches);
  const uint64_t first_seed = FromEnvironment("YEARWORM_SEED", 1);
  Coverage coverage;
  for (uint64_t seed = first_seed; seed - first_seed < matches; ++seed) {
    try {
      Simulation(seed, coverage).Run();
    } catch (const std::logic_error& error) {
      FAIL() << error.what()
             << "\nReplay it with YEARWORM_SIMULATED_MATCHES=1 YEARWORM_SEED=" << seed;
    }
  }
  std::cout << matches << " matches from seed " << first_seed << ": " << coverage.rows << " rows, "
            << coverage.refusals << " refusals\n";
  if (matches < kDefaultMatches) return;
  // The commit and the six events of Together are for together_simulator_test.cc.
  EXPECT_EQ(coverage.moves.size(), v1::MoveKind_MAX - 1);
  EXPECT_EQ(coverage.clocks.size(), v1::Clock_MAX);
  EXPECT_EQ(coverage.end_reasons.size(), v1::EndReason_MAX);
  EXPECT_TRUE(Has(coverage.player_counts, 1) && Has(coverage.player_counts, kMaxPlayers));
  // All but RematchCreated.
  EXPECT_EQ(coverage.events.size(), v1::Event::descriptor()->field_count() - 1 - 6);
}

}  // namespace
}  // namespace yearworm::game::rules

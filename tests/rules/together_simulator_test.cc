// Plays random matches of Together, and holds every row to a model of the rules. The seeds are
// chosen as in simulator_test.cc.
#include <map>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "services/common/text/song_names.h"
#include "services/game/rules/checkpoint.h"
#include "tests/rules/invariants.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

// What a seat holds: its years, and its tokens.
using Holding = std::pair<std::vector<int>, int>;

std::string WithTypo(std::string title, char letter) {
  title[title.find('F')] = letter;
  return title;
}

class RoundSimulation {
 public:
  RoundSimulation(uint64_t seed, std::set<int>& events) : random_(seed), events_(events) {
    for (int i = Pick(2, 12); i > 0; --i) {
      stored::Song& song = deck_.emplace_back(MarkedSong(i, 1960 + Pick(0, 5)));
      song.set_title("Night Ferry " + song.title());
      song.add_lookalike_titles(FoldName(WithTypo(song.title(), 'B')));
    }
  }

  void Run() {
    v1::Settings settings;
    settings.set_together(true);
    settings.set_mode(static_cast<v1::Mode>(Pick(v1::MODE_ORIGINAL, v1::MODE_EXPERT)));
    settings.set_forgive_typos(Pick(0, 1) == 0);
    settings.set_target(Pick(2, 5));
    settings.set_preview_seconds(Pick(0, 3));
    settings.set_turn_seconds(Pick(0, 1) * 4);
    settings.set_result_seconds(Pick(0, 2));
    Require(Submit({.action = Create{"id", "code", "1", {}, &settings}}), "a match can be created");
    for (int i = Pick(0, 9) == 0 ? Pick(18, 24) : Pick(1, 4); i > 0; --i) Admit();
    Require(Submit({1, Start{}}), "it can be started");
    for (int step = 0; !state_.finished(); ++step) {
      Require(step < 100'000, "the match ends");
      Step();
    }
  }

 private:
  // What a seat has told the match of the card in play.
  struct Said {
    std::optional<int> slot;
    std::optional<bool> right_name;
    bool bought = false;
    bool committed = false;

    bool any() const { return slot || right_name.has_value() || bought; }
  };

  int Pick(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  std::string NextTokenHash() const { return absl::StrCat(state_.token_hashes.size() + 1); }

  void Admit() {
    Submit({.action = Join{.token_hash = NextTokenHash(),
                           .player_names = {"P" + NextTokenHash()},
                           .team = Pick(0, 5) == 0 ? "Owls" : ""}});
  }

  void Step() {
    const int roll = Pick(0, 99);
    if (roll < 2) return Admit();
    if (roll < 4) {
      stored::Checkpoint::State saved;
      Save(state_, saved);
      const std::string before = Seen(2).SerializeAsString();
      state_ = Restore(saved);
      return Require(Seen(2).SerializeAsString() == before, "a checkpoint gives the same view");
    }
    // Whole seconds, so that moves and deadlines often fall on the same moment.
    if (roll < 10) now_ += absl::Seconds(1);
    while (NextDeadline(state_).value_or(absl::InfiniteFuture()) <= now_) {
      Require(Submit({.action = TimeOut{}}), "a time-out that is due succeeds");
    }
    TryMove(roll < 35 ? -1 : Pick(0, state_.seats() - 1));
  }

  v1::Match Seen(int access_id) const {
    v1::Match view;
    FillView(state_, view, {access_id});
    return view;
  }

  // By the host, or for `seat`.
  void TryMove(int seat) {
    constexpr std::array kUsual = {v1::MOVE_KIND_PLACE, v1::MOVE_KIND_GUESS, v1::MOVE_KIND_COMMIT};
    const int kind = seat >= 0 && Pick(0, 3) > 0 ? kUsual[Pick(0, 2)] : Pick(1, v1::MoveKind_MAX);
    v1::Move move;
    v1::Move::GetReflection()->MutableMessage(
        &move, v1::Move::descriptor()->FindOneofByName("kind")->field(kind - 1));
    const int access_id = seat < 0 ? state_.host_access_id : state_.players[seat].access_id;
    const bool seldom = move.has_finish() || move.has_leave() || move.has_pause();
    if (move.has_remove() || (seldom && Pick(0, 30) > 0) || (seat >= 0 && !state_.IsPlaying(seat)))
      return;
    if (move.has_place())
      move.mutable_place()->set_slot(Pick(0, seat < 0 ? 0 : state_.players[seat].timeline.size()));
    if (move.has_correct()) move.mutable_correct()->set_year(1960 + Pick(0, 5));
    const bool knows = move.has_guess() && FillGuess(*move.mutable_guess());
    const v1::Match view = Seen(access_id);
    const auto own = std::ranges::find(view.players(), seat, &v1::Player::seat);
    const auto& allowed = seat < 0 ? view.host_moves() : own->allowed_moves();
    const bool listed = std::ranges::count(allowed, kind, &v1::AllowedMove::kind) > 0;
    if (move.has_override()) {
      const auto wrong = std::ranges::find(said_, std::optional(false),
                                           [](const auto& each) { return each.second.right_name; });
      if (wrong == said_.end() || !state_.IsPlaying(wrong->first)) return;
      move.mutable_override()->set_author_seat(wrong->first);
    }
    const absl::StatusOr<stored::Outcome> outcome = Ask({access_id, MakeMove{&move}});
    Require(outcome.ok() == listed, "a view lists exactly the moves that are accepted");
    if (!outcome.ok()) return;
    if (move.has_override()) said_[move.override().author_seat()].right_name = true;
    if (outcome->secret().has_answer()) NoteAnswer(seat, move, knows);
    Commit(*outcome);
  }

  // Gives whether the guess should count as right.
  bool FillGuess(v1::Guess& guess) {
    const stored::Song& song = state_.draw.song;
    guess.set_year(song.year());
    guess.set_artist(song.artist() + (Pick(0, 2) == 0 ? " feat. Otto Brand" : ""));
    const bool artist_is_enough = state_.settings.name_bonus() == v1::NAME_RULE_TITLE_OR_ARTIST;
    switch (Pick(0, 5)) {
      case 0:
        guess.set_title(WithTypo(song.title(), 'M'));
        return artist_is_enough || state_.settings.forgive_typos();
      case 1:
        // Another song of the deck has this title.
        guess.set_title(WithTypo(song.title(), 'B'));
        return artist_is_enough;
      case 2:
      case 3:
        guess.set_title(kMarkedGuess);
        guess.set_artist(kMarkedGuess);
        return false;
      default:
        guess.set_title(song.title() + (Pick(0, 2) == 0 ? " (To Holland)" : ""));
        return true;
    }
  }

  void NoteAnswer(int seat, const v1::Move& move, bool knows) {
    Said& said = said_[seat];
    asleep_.erase(seat);
    if (move.has_place()) said.slot = move.place().slot();
    if (move.has_guess()) said.right_name = knows;
    if (move.has_withdraw_guess()) said.right_name.reset();
    if (move.has_buy()) said = {.bought = true};
    said.committed = move.has_commit() || move.has_buy();
  }

  absl::StatusOr<stored::Outcome> Ask(Command command) const {
    const std::optional<Supply> supply = DealFrom(deck_, state_);
    command.supply = supply ? &*supply : nullptr;
    return Decide(state_, command, now_);
  }

  bool Submit(const Command& command) {
    const absl::StatusOr<stored::Outcome> outcome = Ask(command);
    if (outcome.ok()) Commit(*outcome);
    return outcome.ok();
  }

  // All that those without a seat see, less what any move or commit changes.
  std::string SeenByOthers() const {
    std::string bytes;
    for (const int other : {1, kAppAccess, kViewerAccess}) {
      v1::Match view = Seen(other);
      view.clear_version();
      view.clear_deadlines();
      view.clear_stalled();
      view.clear_awaited_seats();
      view.mutable_crowd()->clear_committed();
      for (v1::Player& player : *view.mutable_players()) player.clear_committed();
      bytes += view.SerializeAsString();
    }
    return bytes;
  }

  void Commit(const stored::Outcome& outcome) {
    const bool sealed = outcome.secret().has_answer() && outcome.events_size() == 1;
    const std::string before = sealed ? SeenByOthers() : "";
    Apply(outcome, state_);
    Require(!sealed || SeenByOthers() == before, "an answer changes nothing that others see");
    for (const v1::Event& event : outcome.events()) Follow(event);
    if (!state_.started || state_.finished()) return;
    int committed = 0;
    int awaited = 0;
    for (int seat = 0; seat < state_.seats(); ++seat) {
      if (!state_.IsPlaying(seat)) continue;
      Holding held{{}, state_.players[seat].tokens};
      for (const Card& card : state_.players[seat].timeline) held.first.push_back(card.year);
      held_.try_emplace(seat, held);
      Require(held == Expected(seat), "each seat holds what its answers have earned");
      committed += said_[seat].committed ? 1 : 0;
      awaited += said_[seat].committed || asleep_.contains(seat) ? 0 : 1;
    }
    Require(Seen(1).crowd().committed() == committed, "the commits are counted");
    if (!year_) {
      Require(awaited > 0 || committed == 0, "a card is turned once nobody is awaited");
      Require(Seen(1).SerializeAsString().find(state_.draw.song.title()) == std::string::npos,
              "no song leaks");
    } else if (outcome.secret().has_answer()) {
      Require(awaited == 0, "no commit turns a card while a seat is awaited");
    }
  }

  Holding Expected(int seat) {
    auto [years, tokens] = held_.at(seat);
    if (!year_) return {years, tokens};
    const Said& said = said_[seat];
    const v1::Settings& settings = state_.settings;
    const bool named = said.right_name.value_or(false);
    const bool fits = said.slot && (*said.slot == 0 || years[*said.slot - 1] <= *year_) &&
                      (*said.slot == std::ssize(years) || *year_ <= years[*said.slot]);
    if (said.bought || (fits && (named || settings.name_to_win() == v1::NAME_RULE_NONE) &&
                        (!settings.year_to_win() || *year_ == guessed_year_))) {
      years.insert(std::ranges::upper_bound(years, *year_), *year_);
    }
    if (said.bought) tokens -= kBuyCost;
    if (named && settings.name_bonus() != v1::NAME_RULE_NONE)
      tokens = std::min(tokens + 1, kMaxTokens);
    return {years, tokens};
  }

  void Follow(const v1::Event& event) {
    events_.insert(event.kind_case());
    if (event.has_round_revealed()) {
      year_ = event.round_revealed().result().card().year();
      guessed_year_ = *year_;
      seats_at_reveal_ = state_.seats();
    }
    if (event.has_round_resettled()) year_ = event.round_resettled().result().card().year();
    if (event.has_round_taken_back() && !std::exchange(year_, std::nullopt)) {
      for (const auto& [seat, holding] : held_before_) held_[seat] = holding;
      asleep_.clear();
    }
    if (event.has_round_started() && year_) {
      held_before_ = held_;
      for (auto& [seat, holding] : held_) {
        holding = Expected(seat);
        if (!said_[seat].any() && seat < seats_at_reveal_) asleep_.insert(seat);
      }
      year_.reset();
    }
    if (event.has_card_drawn()) said_.clear();
  }

  std::mt19937_64 random_;
  std::set<int>& events_;
  std::vector<stored::Song> deck_;
  absl::Time now_ = absl::FromUnixSeconds(1'700'000'000);
  State state_;

  // The model. By seat: what it held when this round began, and the one before.
  std::map<int, Holding> held_, held_before_;
  std::map<int, Said> said_;
  std::set<int> asleep_;
  // Set while the card is face up.
  std::optional<int> year_;
  // Every guess has the year that the deck gives.
  int guessed_year_ = 0;
  int seats_at_reveal_ = 0;
};

TEST(Simulator, RandomMatchesOfTogetherFollowTheModel) {
  constexpr uint64_t kDefaultMatches = 500;
  // These matches are long, so there is one for every ten in turns.
  const uint64_t matches =
      (FromEnvironment("YEARWORM_SIMULATED_MATCHES", 10 * kDefaultMatches) + 9) / 10;
  const uint64_t first_seed = FromEnvironment("YEARWORM_SEED", 1);
  std::set<int> events;
  for (uint64_t seed = first_seed; seed - first_seed < matches; ++seed) {
    try {
      RoundSimulation(seed, events).Run();
    } catch (const std::logic_error& error) {
      FAIL() << error.what()
             << "\nReplay it with YEARWORM_SIMULATED_MATCHES=1 YEARWORM_SEED=" << seed;
    }
  }
  for (int kind = v1::Event::kRoundStarted;
       matches >= kDefaultMatches && kind <= v1::Event::kRoundTakenBack; ++kind) {
    EXPECT_TRUE(events.contains(kind)) << "the event numbered " << kind << " never happened";
  }
}

}  // namespace
}  // namespace yearworm::game::rules

// The cost of the rules for each move of a four-player match to ten cards.
#include <benchmark/benchmark.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "services/game/rules/name_match.h"
#include "services/game/rules/timeline.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

struct Step {
  int access_id;
  v1::Move move;
  std::optional<Supply> supply;
};

struct Recording {
  absl::Time now;
  // The state before each step.
  std::vector<State> states;
  std::vector<Step> steps;
};

std::vector<stored::Song> Deck() {
  std::vector<int> years(300);
  for (size_t i = 0; i < years.size(); ++i) years[i] = 1950 + i * 37 % 73;
  std::vector<stored::Song> deck = SongsOf(years);
  // As long as real ones, which don't fit inside a std::string.
  for (stored::Song& song : deck) {
    song.set_title("The Title of " + song.title());
    song.set_main_artist("The Famous " + song.artist());
    song.set_artist(song.main_artist());
    song.set_qr_payload("https://open.spotify.com/track/0123456789abcdefghijkl");
  }
  return deck;
}

// Each turn is a placement, right two times in three, a pass from the others, a reveal and a next.
Recording Record(bool with_guesses) {
  const std::vector<stored::Song> deck = Deck();
  TestMatch match("Ann Bo Cy Di", "", deck);
  match.Do("host start");
  Recording recording{match.now()};
  const auto make = [&](int seat, const auto& fill) {
    Step step{seat + 1, {}, DealFrom(deck, match.state())};
    fill(step.move);
    recording.states.push_back(match.state());
    if (match.Try(step.access_id, step.move) != "OK") std::abort();
    recording.steps.push_back(std::move(step));
  };
  while (!match.view().finished()) {
    const State& state = match.state();
    const int seat = state.active_seat;
    const int right = SlotsFor(state.draw.song.year(), state.active().timeline, std::nullopt).last;
    if (with_guesses) {
      make(seat, [&](v1::Move& move) {
        move.mutable_guess()->set_title(state.draw.song.title());
        move.mutable_guess()->set_artist("Someone Else");
      });
    }
    make(seat, [&](v1::Move& move) {
      move.mutable_place()->set_slot(state.turn_number % 3 ? right : 0);
    });
    for (int other = 1; other < 4; ++other) {
      make((seat + other) % 4, [](v1::Move& move) { move.mutable_pass(); });
    }
    make(seat, [](v1::Move& move) { move.mutable_reveal(); });
    make(seat, [](v1::Move& move) { move.mutable_next(); });
  }
  return recording;
}

// One iteration is one move. The time includes top-ups, and copying the state once a match.
void DecideAndApply(benchmark::State& timer, bool with_guesses) {
  const Recording recording = Record(with_guesses);
  while (timer.KeepRunningBatch(recording.steps.size())) {
    State state = recording.states.front();
    for (const Step& step : recording.steps) {
      const Command command{step.access_id, MakeMove{&step.move},
                            step.supply ? &*step.supply : nullptr};
      Apply(Decide(state, command, recording.now).value(), state);
    }
  }
}
BENCHMARK_CAPTURE(DecideAndApply, without_guesses, false);
BENCHMARK_CAPTURE(DecideAndApply, with_guesses, true);

void View(benchmark::State& timer, bool serialize) {
  const Recording recording = Record(/*with_guesses=*/false);
  const size_t moves = recording.states.size();
  v1::Match view;
  std::string bytes;
  while (timer.KeepRunningBatch(moves)) {
    // A server's one message sees many matches in turn, so the states come out of order.
    for (size_t i = 0; i < moves; ++i) {
      const State& state = recording.states[i * 101 % moves];
      bytes.clear();
      serialize ? AppendView(state, bytes) : FillView(state, view);
    }
  }
}
BENCHMARK_CAPTURE(View, fill, false);
BENCHMARK_CAPTURE(View, write_bytes, true);

void JudgeATitle(benchmark::State& timer, const char* title, const char* guess) {
  stored::Song song;
  song.set_title(title);
  while (timer.KeepRunning()) benchmark::DoNotOptimize(JudgeTitle(song, guess));
}
BENCHMARK_CAPTURE(JudgeATitle, right, "Bohemian Rhapsody", "bohemian rhapsody");
BENCHMARK_CAPTURE(JudgeATitle, near_miss, "Désenchantée (Edit) - 2011 Remaster", "desenchante");
BENCHMARK_CAPTURE(JudgeATitle, wrong, "Bohemian Rhapsody", "killer queen");
BENCHMARK_CAPTURE(JudgeATitle, number_in_words, "Mambo No. 5", "mambo number five");

}  // namespace
}  // namespace yearworm::game::rules

BENCHMARK_MAIN();

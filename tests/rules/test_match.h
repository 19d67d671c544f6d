// A match with its own deck, clock and log, driven as the game service would drive it.
#ifndef YEARWORM_TESTS_RULES_TEST_MATCH_H_
#define YEARWORM_TESTS_RULES_TEST_MATCH_H_

#include <optional>
#include <string>
#include <vector>

#include "services/game/rules/rules.h"

namespace yearworm::game::rules {

// The songs that NextDeal() asks for, from a shuffle that leaves `deck` in its order.
std::optional<Supply> DealFrom(const std::vector<stored::Song>& deck, const State& state);

// Songs with these years. The one at index 3 is "Song 3" by "Band 3".
std::vector<stored::Song> SongsOf(const std::vector<int>& years);

// Commands are written as lines, several of them separated by semicolons:
//
//   Ann place 1                  a move by a seat, with its own access token
//   host remove Bo               by the host's token, with no seat named
//   #2 pass                      by access token 2, with no seat named
//   Ann guess Heroes / Bowie     "@" stands for the right title or artist
//   Bo challenge 0 @ / @ / 1977  the third field is a year
//   Cy reveal                    by a team's member, who is named in the move
//   host start, host set target: 3, host reassign Bo, join Di Ed, join Owls:Fay, wait 4.5
class TestMatch {
 public:
  // Opens a lobby. `seats` lists the access tokens, the host's first, as in "Ann+Bo Cy"; "-" is a
  // token without a seat, and "Owls:Cy+Di" one in a team. `settings` is in text format.
  TestMatch(absl::string_view seats, const std::string& settings, std::vector<stored::Song> deck);

  // Runs lines that must be accepted.
  void Do(absl::string_view lines);
  // Runs one line, and returns "OK" or the refusal's reason.
  std::string Try(absl::string_view line);
  std::string Try(Command command);
  std::string Try(int access_id, const v1::Move& move);

  // Replaces this finished match with its rematch.
  std::string TryRematch(int access_id);

  // While the deck service is down, no songs arrive.
  void set_deck_down(bool down) { deck_down_ = down; }

  const State& state() const { return state_; }
  const v1::Match& view() const { return view_; }
  const v1::Result& result() const { return view_.turn().result(); }
  const std::vector<stored::Outcome>& log() const { return log_; }
  const absl::Status& refusal() const { return refusal_; }
  absl::Time now() const { return now_; }

  // Of a player, a team or a member. -1 for a name that is not there.
  int Seat(absl::string_view name) const;
  std::vector<std::string> Members(absl::string_view team) const;
  int Tokens(absl::string_view name) const { return view_.players(Seat(name)).tokens(); }
  std::vector<int> Years(absl::string_view name) const;
  std::vector<std::string> Titles(absl::string_view name) const;
  std::string Active() const { return view_.players(view_.active_seat()).name(); }
  std::vector<std::string> Winners() const;
  // The seconds that a clock has left, if it is running.
  std::optional<double> Left(v1::Clock clock) const;

 private:
  std::string TryMove(int access_id, v1::Move move, absl::string_view verb, absl::string_view rest);
  // Null unless a team has a member of this name.
  const Person* FindMember(absl::string_view name) const;
  // `who` is "Ann+Bo", "Owls:Cy" or "-".
  Join JoinOf(absl::string_view who) const;
  v1::Guess ParseGuess(absl::string_view text) const;
  std::string NewTokenHash() const;
  void Wait(absl::Duration duration);

  std::vector<stored::Song> deck_;
  bool deck_down_ = false;
  absl::Time now_ = absl::FromUnixSeconds(1'700'000'000);
  State state_;
  v1::Match view_;
  std::vector<stored::Outcome> log_;
  absl::Status refusal_;
};

// A started match on SongsOf(years), with no challenge window unless the settings ask for one. The
// starters are dealt in seat order, and the next year is the first turn's.
TestMatch Started(absl::string_view seats, const std::string& settings,
                  const std::vector<int>& years);

// The same, with 30 more songs of the year 2020 at the end of the deck.
TestMatch Playing(absl::string_view seats, const std::string& settings, std::vector<int> years);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_TESTS_RULES_TEST_MATCH_H_

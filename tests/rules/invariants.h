// What must hold after every row of any match, checked from outside the rules.
#ifndef YEARWORM_TESTS_RULES_INVARIANTS_H_
#define YEARWORM_TESTS_RULES_INVARIANTS_H_

#include <map>
#include <string>
#include <vector>

#include "services/game/rules/rules.h"

namespace yearworm::game::rules {

// A song whose title and artist can be found again in any bytes.
stored::Song MarkedSong(int index, int year);
// The same for a wrong guess.
inline constexpr char kMarkedGuess[] = "wrong ~guess~";

// Throws std::logic_error unless `holds`.
void Require(bool holds, const char* what);

// The number in an environment variable, if that is set.
uint64_t FromEnvironment(const char* name, uint64_t fallback);

// Follows one match, whose deck is MarkedSong(0), MarkedSong(1) and so on. Its methods throw
// std::logic_error at the first thing that is wrong.
class Invariants {
 public:
  explicit Invariants(int deck_size) : deck_size_(deck_size) {}

  // `view` is the one after `row`.
  void CheckRow(const stored::Outcome& row, const v1::Match& view);
  // For an accepted move by someone other than the host. `view` is the one before it.
  void CheckGuestsMove(const v1::Move& move, const v1::Match& view);
  void CheckPublic(absl::string_view bytes) const;
  // Loads the match from its stored rows, and compares that with `live`, secrets included.
  void CheckReload(const State& live) const;
  // Erases `name` from a copy of the log, which must then give the same game without it. Returns
  // the row that tells of the erasure.
  stored::Outcome CheckErasure(const std::string& name, const v1::Match& live,
                               absl::Time now) const;

 private:
  void Follow(const v1::Event& event);
  void FollowTakeBack(const v1::Event::TurnTakenBack& take_back, const v1::Match& view);
  void CheckPause(const stored::Outcome& row, const v1::Match& view);
  void CheckCards(const v1::Match& view);
  void CheckReplay(const std::string& stored_row);

  const int deck_size_;
  std::vector<std::string> log_;
  int cards_taken_ = 0;
  int discarded_ = 0;
  // The index of the song that is in play and face down, or -1.
  int face_down_ = -1;
  bool result_is_discard_ = false;
  // By turn number, the players when that turn began.
  std::map<int, std::vector<v1::Player>> turn_starts_;
  // By seat, how often it was passed over since a card was last revealed in its turn.
  std::map<int, int> passed_over_;
  // As the last view had them, if it was paused.
  std::vector<int> paused_millis_;
  std::vector<int> tokens_ = std::vector<int>(kMaxPlayers);

  // The match as replayed from the stored rows, with other songs and guesses as its secrets.
  State twin_;
  v1::Match twin_view_;

  // Kept only for their memory.
  stored::Outcome parsed_;
  std::string view_bytes_;
  std::string other_bytes_;
  std::vector<bool> held_;
};

}  // namespace yearworm::game::rules

#endif  // YEARWORM_TESTS_RULES_INVARIANTS_H_

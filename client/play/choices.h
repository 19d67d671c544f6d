// What the people at this terminal can do now, worked out from the view's allowed moves. The same
// list is drawn and answers the keys, so the two cannot disagree.
//
// No letter spends a token, turns a card or shows a song. It opens a question, whose answer is
// given with Enter. So a title that is typed at the wrong moment costs nothing.
#ifndef YEARWORM_CLIENT_PLAY_CHOICES_H_
#define YEARWORM_CLIENT_PLAY_CHOICES_H_

#include <optional>
#include <string>
#include <vector>

#include "client/play/keys.h"
#include "client/play/table.h"
#include "client/play/ui_state.h"

namespace yearworm::play {

enum class Action {
  // These change only the UiState.
  kNone,
  kOpenMenu,
  kPickChallengeSlot,
  kAskName,
  kAskYear,
  kShowHelp,
  kShowTimelines,
  kShowCode,
  kSwapCode,
  // These reach the server or the computer.
  kSend,
  kLetStand,  // Sends the moves, and ends the bots' pause.
  kStart,
  kRematch,
  kOpenLink,
  kToggleAudio,
  kQuit,
};

struct Choice {
  Key key = kNoKey;
  std::string label;
  Action action = Action::kNone;
  std::vector<v1::Move> moves;
  // For kOpenMenu.
  std::string question;
  std::vector<Choice> options;
};

// Someone here who may choose a slot.
struct Picker {
  int seat = 0;
  bool challenge = false;
  // Ascending, and not empty.
  std::vector<int> slots;
};

std::optional<Picker> FindPicker(const Table& table, const UiState& ui);

// The choice of the Enter key comes first, if there is one.
std::vector<Choice> Choices(const Table& table, const UiState& ui);

// The move by which someone here could name the song now.
std::optional<v1::Move> GuessOnOffer(const Table& table, const UiState& ui);

// The menu that `ui.menu` leads to, unless it is no longer on offer.
std::optional<Choice> OpenMenu(const Table& table, const UiState& ui);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_CHOICES_H_

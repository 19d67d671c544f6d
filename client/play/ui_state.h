// What the people at this terminal are in the middle of. None of it is known to the server.
#ifndef YEARWORM_CLIENT_PLAY_UI_STATE_H_
#define YEARWORM_CLIENT_PLAY_UI_STATE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/play/keys.h"
#include "yearworm/game/v1/move.pb.h"

namespace yearworm::play {

struct Field {
  std::string label;
  std::string text;
};

// Text that completes a move: a title, an artist, a year. Only a key closes a form, never an
// update, so that the rest of a word is not taken for commands.
struct Form {
  std::string question;
  game::v1::Move move;
  std::vector<Field> fields;
  int focus = 0;
  // Whether others at this screen must not read it.
  bool hidden = false;
};

// A page that covers the match.
enum class Page { kNone, kHelp, kTimelines, kCode };

struct UiState {
  // The slot that is pointed at. It starts unset, so that a stray Enter places no card.
  std::optional<int> cursor;
  // The characters since the last key of another kind. The first may have been taken for a command,
  // and if a word follows, they all turn out to be the start of a guess.
  std::string typed;
  // The key before this one, and when it came.
  Key last_key = kNoKey;
  absl::Time last_key_time;
  // Who is choosing a slot for a challenge that has not been sent.
  std::optional<int> challenger;
  // The labels of the choices that lead to the open menu. Empty if there is none.
  std::vector<std::string> menu;
  int menu_cursor = 0;
  std::optional<Form> form;
  Page page = Page::kNone;
  // How many lines of a long page, or of the standings, are above the screen.
  int scroll = 0;
  // Whether the active player has been asked for the name of this card.
  bool asked_for_name = false;
  // Whether a QR code without colours has its light and dark swapped.
  bool code_swapped = false;
  // A refusal or a hint, shown until the next key or card.
  std::string notice;
  // What the cursor and the notice belong to.
  int draw = 0;
  int seat = 0;
  bool challenging = false;

  // Whether someone is in the middle of something, for which bots wait.
  bool Occupied() const {
    return challenger.has_value() || !menu.empty() || form.has_value() || page != Page::kNone;
  }
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_UI_STATE_H_

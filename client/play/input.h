// What keys do. Pure: the effects on the world are returned for the caller to carry out.
#ifndef YEARWORM_CLIENT_PLAY_INPUT_H_
#define YEARWORM_CLIENT_PLAY_INPUT_H_

#include <vector>

#include "client/play/choices.h"

namespace yearworm::play {

struct Effect {
  Action action = Action::kNone;
  std::vector<v1::Move> moves;
};

// Drops the parts of `ui` that the match has overtaken. Call it after each change of the view.
void CatchUp(const Table& table, UiState& ui);

Effect HandleKey(const Table& table, Key key, UiState& ui);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_INPUT_H_

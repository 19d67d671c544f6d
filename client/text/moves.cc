#include "client/text/moves.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

constexpr char kPrefix[] = "MOVE_KIND_";

// Each kind is named after its field of Move.
std::string FieldName(v1::MoveKind kind) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::MoveKind_Name(kind), kPrefix));
}

}  // namespace

std::string MoveWord(v1::MoveKind kind) {
  return absl::StrReplaceAll(FieldName(kind), {{"_", "-"}});
}

v1::MoveKind MoveKindOf(absl::string_view word) {
  v1::MoveKind kind = v1::MOVE_KIND_UNSPECIFIED;
  std::ignore = v1::MoveKind_Parse(
      kPrefix + absl::StrReplaceAll(absl::AsciiStrToUpper(word), {{"-", "_"}}), &kind);
  return kind;
}

v1::Move EmptyMove(v1::MoveKind kind) {
  v1::Move move;
  v1::Move::GetReflection()->MutableMessage(
      &move, v1::Move::descriptor()->FindFieldByName(FieldName(kind)));
  return move;
}

bool IsAnswer(v1::MoveKind kind) {
  return kind == v1::MOVE_KIND_PLACE || kind == v1::MOVE_KIND_GUESS || kind == v1::MOVE_KIND_BUY ||
         kind == v1::MOVE_KIND_WITHDRAW_GUESS || kind == v1::MOVE_KIND_COMMIT;
}

void LeaveTheRest(v1::Move& guess) {
  if (!guess.guess().title().empty()) guess.add_guess_fields(v1::GUESS_FIELD_TITLE);
  if (!guess.guess().artist().empty()) guess.add_guess_fields(v1::GUESS_FIELD_ARTIST);
  if (guess.guess().year() != 0) guess.add_guess_fields(v1::GUESS_FIELD_YEAR);
}

bool IsHostsMove(v1::MoveKind kind) {
  return kind == v1::MOVE_KIND_REPLACE || kind == v1::MOVE_KIND_CORRECT ||
         kind == v1::MOVE_KIND_TAKE_BACK || kind == v1::MOVE_KIND_PASS_OVER ||
         kind == v1::MOVE_KIND_PAUSE || kind == v1::MOVE_KIND_RESUME;
}

}  // namespace yearworm::client

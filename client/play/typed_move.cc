#include "client/play/typed_move.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/cli/output.h"
#include "client/text/moves.h"
#include "client/text/people.h"
#include "client/text/safe_text.h"

namespace yearworm::play {
namespace {

using absl::StrCat;
using client::UsageError;

// The text after each flag, and under "" the text before the first.
using Parts = std::map<std::string, std::string>;

// A quote counts only at the start of a word, so that "Don't" needs none.
absl::string_view TakeWord(absl::string_view& rest) {
  size_t end = rest.find_first_of(absl::StartsWith(rest, "--") ? " \t=" : " \t");
  absl::string_view word = rest.substr(0, end);
  if (rest.front() == '"' || rest.front() == '\'') {
    if (const size_t close = rest.find(rest.front(), 1); close != absl::string_view::npos) {
      word = rest.substr(1, close - 1);
      end = close;
    }
  }
  rest = end >= rest.size() ? "" : absl::StripLeadingAsciiWhitespace(rest.substr(end + 1));
  return word;
}

absl::StatusOr<Parts> SplitAtFlags(absl::string_view rest) {
  Parts parts;
  std::string flag;
  while (!rest.empty()) {
    const bool is_flag = absl::StartsWith(rest, "--");
    const absl::string_view word = TakeWord(rest);
    if (!is_flag) {
      absl::StrAppend(&parts[flag], parts[flag].empty() ? "" : " ", word);
    } else if (word == "--title" || word == "--artist" || word == "--year" || word == "--as") {
      flag.assign(word.data(), word.size());
    } else {
      return UsageError(
          StrCat("A move takes --title, --artist, --year and --as, but not ", word, "."));
    }
  }
  return parts;
}

absl::StatusOr<client::Named> Someone(const Table& table, absl::string_view name) {
  if (std::optional<client::Named> found = client::FindByName(table.view, name))
    return *std::move(found);
  return UsageError(StrCat("Nobody in this match is called \"", name, "\"."));
}

absl::StatusOr<int> Number(const std::string& text, absl::string_view example) {
  int number = 0;
  if (absl::SimpleAtoi(text, &number)) return number;
  return UsageError(StrCat("That move takes a number, as in: ", example));
}

// No seat is the host's role.
absl::StatusOr<std::optional<int>> ChooseMover(const Table& table, v1::MoveKind kind) {
  const std::vector<int> seats = table.WhoMay(kind);
  if (seats.size() > 1 && (kind == v1::MOVE_KIND_CHALLENGE || kind == v1::MOVE_KIND_LEAVE)) {
    return UsageError("Say who with --as NAME.");
  }
  const bool hosts_move =
      client::IsHostsMove(kind) || (kind == v1::MOVE_KIND_REMOVE && table.IsHost());
  if (hosts_move || table.People().empty()) return std::nullopt;
  if (!seats.empty()) return seats.front();
  if (table.AllowedToHost(kind) != nullptr) return std::nullopt;
  // The server will say why not.
  const int active = table.view.active_seat();
  return table.IsPersonHere(active) ? active : table.People().front();
}

absl::Status FillIn(const Table& table, Parts& parts, v1::Move& move) {
  const std::string& argument = parts[""];
  if (!parts["--title"].empty() || !parts["--artist"].empty() || !parts["--year"].empty()) {
    if (!move.has_guess() && !move.has_challenge()) {
      return UsageError("Only guess and challenge take --title, --artist and --year.");
    }
    v1::Guess& guess =
        *(move.has_guess() ? move.mutable_guess() : move.mutable_challenge()->mutable_guess());
    guess.set_title(parts["--title"]);
    guess.set_artist(parts["--artist"]);
    if (!parts["--year"].empty()) {
      ASSIGN_OR_RETURN(const int year, Number(parts["--year"], "guess --year 1984"));
      guess.set_year(year);
    }
  }
  int number = 0;
  if (move.has_place()) {
    ASSIGN_OR_RETURN(number, Number(argument, "place 1"));
    move.mutable_place()->set_slot(number);
  } else if (move.has_correct()) {
    ASSIGN_OR_RETURN(number, Number(argument, "correct 1984"));
    move.mutable_correct()->set_year(number);
  } else if (move.has_remove()) {
    ASSIGN_OR_RETURN(const client::Named target, Someone(table, argument));
    move.mutable_remove()->set_target_seat(target.seat);
    move.mutable_remove()->set_target_player_id(target.player_id);
  } else if (argument.empty()) {
    return absl::OkStatus();
  } else if (move.has_challenge()) {
    ASSIGN_OR_RETURN(number, Number(argument, "challenge 0"));
    move.mutable_challenge()->set_slot(number);
  } else if (move.has_take_back()) {
    ASSIGN_OR_RETURN(number, Number(argument, "take-back 3"));
    move.mutable_take_back()->set_turn(number);
  } else if (move.has_override()) {
    ASSIGN_OR_RETURN(const client::Named author, Someone(table, argument));
    move.mutable_override()->set_author_seat(author.seat);
  } else {
    return UsageError(move.has_guess() ? "Write a guess as: guess --title TITLE --artist ARTIST"
                                       : StrCat("That move takes no \"", argument, "\"."));
  }
  return absl::OkStatus();
}

std::string ArgumentsOf(const Table& table, v1::MoveKind kind) {
  std::string name =
      StrCat(" --title T --artist A", table.view.settings().year_to_win() ? " --year Y" : "");
  switch (kind) {
    case v1::MOVE_KIND_PLACE:
      return " SLOT";
    case v1::MOVE_KIND_GUESS:
      return name;
    case v1::MOVE_KIND_CHALLENGE:
      return table.NeedsName() ? " SLOT" + name : " SLOT";
    default:
      return "";
  }
}

}  // namespace

absl::StatusOr<std::vector<v1::Move>> ParseTypedMove(const Table& table, absl::string_view line) {
  line = absl::StripAsciiWhitespace(line);
  if (!client::IsUtf8(line)) return UsageError("That line is not UTF-8 text.");
  const absl::string_view word = line.empty() ? "" : TakeWord(line);
  const v1::MoveKind kind = client::MoveKindOf(word);
  if (kind == v1::MOVE_KIND_UNSPECIFIED) {
    return UsageError(StrCat("\"", word.substr(0, 40), "\" is not a move. Type help for a list."));
  }
  ASSIGN_OR_RETURN(Parts parts, SplitAtFlags(line));
  std::vector<v1::Move> moves;
  if (!parts["--as"].empty()) {
    ASSIGN_OR_RETURN(const client::Named mover, Someone(table, parts["--as"]));
    moves.push_back(table.NewMove(kind, mover.seat));
    moves.back().set_player_id(mover.player_id);
  } else if (kind == v1::MOVE_KIND_PASS && !table.WhoMay(kind).empty()) {
    for (const int seat : table.WhoMay(kind)) moves.push_back(table.NewMove(kind, seat));
  } else {
    ASSIGN_OR_RETURN(const std::optional<int> seat, ChooseMover(table, kind));
    moves.push_back(table.NewMove(kind, seat));
  }
  RETURN_IF_ERROR(FillIn(table, parts, moves.front()));
  if (moves.front().has_guess() && table.SharesGuess(moves.front().seat()))
    client::LeaveTheRest(moves.front());
  return moves;
}

std::string DescribeTypedMoves(const Table& table) {
  std::vector<std::string> moves;
  // The kinds after these are open all the time, and are left to the help.
  for (int number = v1::MOVE_KIND_PLAY; number <= v1::MOVE_KIND_OVERRIDE; ++number) {
    const auto kind = static_cast<v1::MoveKind>(number);
    const size_t movers = table.WhoMay(kind).size();
    if (movers == 0) continue;
    moves.push_back(StrCat(client::MoveWord(kind), ArgumentsOf(table, kind),
                           movers > 1 && kind == v1::MOVE_KIND_CHALLENGE ? " --as NAME" : ""));
  }
  if (!table.WhoMay(v1::MOVE_KIND_COMMIT).empty()) moves.emplace_back("commit");
  return absl::StrJoin(moves, " | ");
}

}  // namespace yearworm::play

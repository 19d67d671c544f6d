#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/cli/match_access.h"
#include "client/cli/match_finder.h"
#include "client/commands/commands.h"
#include "client/commands/repeatable.h"
#include "client/rpc/player_ids.h"
#include "client/text/describe.h"
#include "client/text/moves.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

constexpr char kMoves[] = R"(Moves:
  play                  start the clock, in Quick Fire and Together
  place SLOT            slot 0 is before the oldest card
  guess                 with --title, --artist or both, and --year in Expert
  withdraw-guess        drop the guess
  commit                in Together, make the answer final
  reveal, next          turn the card; go on to the next turn
  skip, buy             pay 1 token for another card; pay 3 to win this one
  challenge [SLOT]      pay 1 token; without a slot, answer with a second challenge
  pass                  decline to challenge
  override [NAME]       count someone's wrong name as right
  finish, leave         end the match; give up the seat
  remove NAME           take a player out
  replace               as the host, swap a song that won't play
  correct YEAR          as the host, mend the revealed card's year
  take-back             as the host, undo the --turn, or else the last one that has begun
  pass-over             as the host, or after two idle minutes, end an absent player's turn
  pause, resume         as the host, stop every clock for a break; go on)";

std::vector<std::string> MoveWords() {
  std::vector<std::string> words;
  for (int kind = v1::MOVE_KIND_PLAY; kind <= v1::MoveKind_MAX; ++kind) {
    words.push_back(MoveWord(static_cast<v1::MoveKind>(kind)));
  }
  return words;
}

// The move, but for the seats that its names stand for.
absl::StatusOr<v1::Move> ParseMove(const Arguments& arguments) {
  const std::string word = arguments.Text("MOVE");
  v1::Move move = EmptyMove(MoveKindOf(word));
  if (const auto draw = arguments.Integer("--draw")) move.set_draw(*draw);

  const bool has_value = arguments.Has("VALUE");
  if (move.has_place() || move.has_correct() || (move.has_challenge() && has_value)) {
    int number = 0;
    if (!absl::SimpleAtoi(arguments.Text("VALUE"), &number)) {
      return UsageError(absl::StrCat(word,
                                     move.has_correct() ? " takes a year, as in: correct 1984"
                                                        : " takes a slot's number, from 0",
                                     "."));
    }
    if (move.has_place()) move.mutable_place()->set_slot(number);
    if (move.has_correct()) move.mutable_correct()->set_year(number);
    if (move.has_challenge()) move.mutable_challenge()->set_slot(number);
  } else if (move.has_remove() && !has_value) {
    return UsageError("remove takes a player's name.");
  } else if (has_value && !move.has_remove() && !move.has_override()) {
    return UsageError(
        absl::StrCat(word, move.has_guess() ? " takes --title and --artist" : " takes nothing",
                     ", not \"", SafeText(arguments.Text("VALUE")), "\"."));
  }

  if (arguments.Has("--title") || arguments.Has("--artist") || arguments.Has("--year")) {
    if (!move.has_guess() && !move.has_challenge()) {
      return UsageError("--title, --artist and --year go with guess or challenge.");
    }
    v1::Guess& guess =
        move.has_guess() ? *move.mutable_guess() : *move.mutable_challenge()->mutable_guess();
    guess.set_title(arguments.Text("--title"));
    guess.set_artist(arguments.Text("--artist"));
    guess.set_year(arguments.Integer("--year").value_or(0));
  } else if (move.has_guess()) {
    return UsageError("guess takes --title, --artist or both.");
  }
  if (const auto turn = arguments.Integer("--turn")) {
    if (!move.has_take_back()) return UsageError("--turn goes with take-back.");
    move.mutable_take_back()->set_turn(*turn);
  }
  if (const auto slot = arguments.Integer("--doubted-slot")) {
    if (!move.has_challenge()) return UsageError("--doubted-slot goes with challenge.");
    move.mutable_challenge()->set_doubted_slot(*slot);
  }
  return move;
}

absl::Status SayWhichSeat(const std::string& word) {
  return Refusal(absl::StatusCode::kInvalidArgument, "AMBIGUOUS_SEAT",
                 absl::StrCat("Several of your seats could ", word, ": say which, with --as."));
}

// Which of several saved tokens makes a move that names no seat. Within one token, the server
// picks.
absl::StatusOr<int> ChooseToken(const v1::Move& move, const std::string& word,
                                const v1::Match& match, const std::vector<SavedToken>& tokens) {
  std::optional<int> target;
  if (move.has_remove()) target = move.remove().target_seat();
  if (move.override().has_author_seat()) target = move.override().author_seat();
  std::vector<int> able;
  std::set<int> targets;
  const auto is_ours = [&](int access_id) {
    return std::any_of(tokens.begin(), tokens.end(), [&](const SavedToken& token) {
      return token.access_id == access_id && !token.bot;
    });
  };
  const auto consider = [&](int access_id, const auto& allowed_moves) {
    for (const v1::AllowedMove& allowed : allowed_moves) {
      const auto& seats = allowed.seats();
      if (!is_ours(access_id) || MoveWord(allowed.kind()) != word) continue;
      if (target && std::find(seats.begin(), seats.end(), *target) == seats.end()) continue;
      able.push_back(access_id);
      if (!target) targets.insert(seats.begin(), seats.end());
    }
  };
  consider(match.host_access_id(), match.host_moves());
  for (const v1::Player& player : match.players()) {
    // Several tokens of one team come to the same, unless one of them leaves.
    for (const v1::Member& person : PeopleIn(player)) {
      consider(person.access_id(), player.allowed_moves());
      if (is_ours(person.access_id()) && !move.has_leave()) break;
    }
  }

  const bool matters =
      move.has_challenge() || move.has_pass() || move.has_leave() || targets.size() > 1;
  if (matters && std::set(able.begin(), able.end()).size() > 1) {
    return SayWhichSeat(word);
  }
  if (!able.empty()) return able.front();

  // It will be refused. The likeliest mover gets the most telling refusal.
  const bool for_others = move.has_challenge() || move.has_pass() || move.has_override();
  const bool for_host = move.has_remove() || IsHostsMove(MoveKindOf(word));
  for (int seat = 0; seat < match.players_size() && !for_host; ++seat) {
    const v1::Player& player = match.players(seat);
    if (player.departed() || (seat == match.active_seat()) == for_others) continue;
    for (const v1::Member& person : PeopleIn(player)) {
      if (is_ours(person.access_id())) return person.access_id();
    }
  }
  return match.host_access_id();
}

// The same in Together, where a token's view lists only its own moves.
absl::StatusOr<int> ChooseTokenInTogether(const v1::Move& move, const std::string& word,
                                          const v1::Match& match,
                                          const std::vector<SavedToken>& tokens) {
  std::set<int> seats;
  int seated = match.host_access_id();
  for (const Named& someone : EveryoneIn(match)) {
    const auto ours =
        std::ranges::find_first_of(someone.access_ids, tokens, {}, {}, &SavedToken::access_id);
    if (ours == someone.access_ids.end() || match.players(someone.seat).departed()) continue;
    seated = *ours;
    seats.insert(move.has_leave() ? seated : someone.seat);
  }
  if (!IsAnswer(MoveKindOf(word)) && !move.has_leave()) return match.host_access_id();
  return seats.size() > 1 ? absl::StatusOr<int>(SayWhichSeat(word)) : seated;
}

// One member's title must not wipe another's artist. In Together, every seat goes by that rule.
bool IsGuessShared(const v1::Match& match) {
  return match.has_crowd() ||
         (!match.players().empty() && !match.players(match.active_seat()).members().empty());
}

// Turns the names into seats and ids, and picks the credential.
absl::StatusOr<Resolution> Resolve(const Arguments& arguments, MatchAccess& access,
                                   const v1::Move& typed) {
  // One token's seats are in its own view, and Find() fetches the others when a name needs them.
  ASSIGN_OR_RETURN(const v1::Match* match,
                   access.tokens().size() > 1 ? access.ViewWithEveryone() : access.View());
  v1::Move named;
  if (arguments.Has("VALUE") && (typed.has_remove() || typed.has_override())) {
    ASSIGN_OR_RETURN(const Named target, access.Find(arguments.Text("VALUE")));
    if (typed.has_override()) {
      named.mutable_override()->set_author_seat(target.seat);
    } else {
      named.mutable_remove()->set_target_seat(target.seat);
      named.mutable_remove()->set_target_player_id(target.player_id);
    }
  }
  Named mover;
  if (arguments.Has("--as")) {
    ASSIGN_OR_RETURN(mover, access.Find(arguments.Text("--as")));
    named.set_seat(mover.seat);
    named.set_player_id(mover.player_id);
  }
  AddPlayerIds(*match, named);
  if (typed.has_guess() && IsGuessShared(*match)) {
    v1::Move partial = typed;
    LeaveTheRest(partial);
    *named.mutable_guess_fields() = partial.guess_fields();
  }
  const std::string fields = named.SerializeAsString();
  if (access.is_app()) return Resolution{kAppAccessId, fields};
  if (named.has_seat()) {
    const auto ours = std::ranges::find_first_of(mover.access_ids, access.tokens(), {}, {},
                                                 &SavedToken::access_id);
    return Resolution{ours != mover.access_ids.end() ? *ours : mover.access_ids.front(), fields};
  }
  named.MergeFrom(typed);
  const auto choose = match->has_crowd() ? ChooseTokenInTogether : ChooseToken;
  ASSIGN_OR_RETURN(const int access_id,
                   choose(named, arguments.Text("MOVE"), *match, access.tokens()));
  return Resolution{access_id, fields};
}

absl::Status Run(const Arguments& arguments, Environment& environment) {
  v1::SubmitMoveRequest request;
  v1::Move& move = *request.mutable_move();
  ASSIGN_OR_RETURN(move, ParseMove(arguments));
  ASSIGN_OR_RETURN(MatchAccess access, MatchAccess::ToChange(arguments, environment));
  request.set_match_id(access.match_id());
  request.set_request_id(arguments.Text("--request-id"));
  int access_id = 0;
  const bool names_seat =
      arguments.Has("--as") || move.has_remove() || (move.has_override() && arguments.Has("VALUE"));
  if (names_seat || move.has_guess() || access.tokens().size() > 1) {
    const std::string names = absl::StrCat(arguments.Text("VALUE"), "\n", arguments.Text("--as"));
    const auto resolve = [&] { return Resolve(arguments, access, move); };
    ASSIGN_OR_RETURN(access_id, ResolveRepeatably(arguments, environment.saved(), access.match_id(),
                                                  names, move, resolve));
  }
  ASSIGN_OR_RETURN(const auto response, access.As(access_id).Call(request));
  std::string text;
  for (const v1::Event& event : response.events()) {
    const std::string sentence = DescribeEvent(event, response.match());
    if (!sentence.empty()) absl::StrAppend(&text, sentence, "\n");
  }
  environment.output().Print(response, absl::StrCat(text, "\n", DescribeMatch(response.match())));
  return absl::OkStatus();
}

}  // namespace

Command MoveCommand() {
  return {.name = "move",
          .summary = "Make one move in a match.",
          .details = kMoves,
          .example =
              "yearworm move $MATCH place 1\n"
              "yearworm move $MATCH challenge 0 --as Bo --title Waterloo --artist ABBA",
          .parameters =
              {MatchParameter(),
               {.name = "MOVE", .help = "See below", .required = true, .choices = MoveWords()},
               {.name = "VALUE", .help = "The move's slot, name or year"},
               {.name = "--title", .help = "The song's title"},
               {.name = "--artist", .help = "The song's artist"},
               {.name = "--year",
                .help = "The song's year, where winning a card takes it",
                .type = Type::kInteger,
                .value_name = "YEAR"},
               {.name = "--as",
                .help = "Who moves. Needed if several of your seats could, or with an app key",
                .value_name = "NAME"},
               {.name = "--request-id",
                .help = "Makes it safe to run the command again: it has one effect",
                .value_name = "ID"},
               {.name = "--draw",
                .help = "Refuse the move unless `turn.draw` is still this",
                .type = Type::kInteger},
               {.name = "--turn",
                .help = "The `turn.number` that a take-back is meant for",
                .type = Type::kInteger,
                .min = 1},
               {.name = "--doubted-slot",
                .help = "Refuse a challenge unless the card still lies in this slot",
                .type = Type::kInteger}},
          .run = Run};
}

}  // namespace yearworm::client

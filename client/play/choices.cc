#include "client/play/choices.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "client/play/styled_text.h"

namespace yearworm::play {
namespace {

Choice Simple(Key key, std::string label, Action action, std::vector<v1::Move> moves = {}) {
  Choice choice;
  choice.key = key;
  choice.label = std::move(label);
  choice.action = action;
  choice.moves = std::move(moves);
  return choice;
}

Choice Send(Key key, std::string label, const v1::Move& move) {
  return Simple(key, std::move(label), Action::kSend, {move});
}

Choice Menu(Key key, std::string label, std::string question, std::vector<Choice> options) {
  Choice choice = Simple(key, std::move(label), Action::kOpenMenu);
  choice.question = std::move(question);
  choice.options = std::move(options);
  return choice;
}

Choice Confirmed(Key key, std::string label, std::string question, const v1::Move& move) {
  return Menu(key, std::move(label), std::move(question),
              {Simple('n', "No, keep playing", Action::kNone), Send('y', "Yes", move)});
}

// Asks `question` only if there is more than one answer.
void AddOneOf(Key key, std::string label, std::string question, std::vector<Choice> options,
              std::vector<Choice>& choices) {
  if (options.size() > 1) {
    choices.push_back(Menu(key, std::move(label), std::move(question), std::move(options)));
  } else if (!options.empty()) {
    choices.push_back(std::move(options.front()));
    choices.back().key = key;
    choices.back().label = std::move(label);
  }
}

std::string Priced(absl::string_view label, const v1::AllowedMove& allowed) {
  return absl::StrCat(label, " ", Repeat("●", allowed.cost()));
}

// For the moves where it makes no difference who here makes them.
std::optional<v1::Move> ByAnyone(const Table& table, v1::MoveKind kind) {
  if (const std::vector<int> seats = table.WhoMay(kind); !seats.empty()) {
    return table.NewMove(kind, seats.front());
  }
  if (table.AllowedToHost(kind) != nullptr) return table.NewMove(kind, std::nullopt);
  return std::nullopt;
}

Choice ChallengeAt(const Table& table, int seat, int slot) {
  v1::Move move = table.NewMove(v1::MOVE_KIND_CHALLENGE, seat);
  move.mutable_challenge()->set_slot(slot);
  move.mutable_challenge()->set_doubted_slot(table.view.turn().slot());
  return Simple(kEnter, absl::StrCat("challenge with slot ", slot),
                table.NeedsName() ? Action::kAskName : Action::kSend, {move});
}

// The obvious next step.
std::optional<Choice> MainChoice(const Table& table, const UiState& ui) {
  const v1::Turn& turn = table.view.turn();
  if (const std::optional<Picker> picker = FindPicker(table, ui)) {
    if (ui.cursor.has_value() && picker->challenge) {
      return ChallengeAt(table, picker->seat, *ui.cursor);
    }
    if (ui.cursor.has_value() && !(turn.has_slot() && turn.slot() == *ui.cursor)) {
      v1::Move move = table.NewMove(v1::MOVE_KIND_PLACE, picker->seat);
      move.mutable_place()->set_slot(*ui.cursor);
      return Send(kEnter, turn.has_slot() ? "move it here" : "place it here", move);
    }
    if (picker->challenge || !turn.has_slot()) return std::nullopt;
  }
  if (const auto play = ByAnyone(table, v1::MOVE_KIND_PLAY)) {
    return Send(kEnter, "play the song", *play);
  }
  const std::optional<v1::Move> guess = ByAnyone(table, v1::MOVE_KIND_GUESS);
  if (guess.has_value() && table.NeedsName() && !turn.has_guess() && !ui.asked_for_name) {
    return Simple(kEnter, "name the song", Action::kAskName, {*guess});
  }
  if (const auto reveal = ByAnyone(table, v1::MOVE_KIND_REVEAL)) {
    return Send(kEnter, "reveal", *reveal);
  }
  if (const auto next = ByAnyone(table, v1::MOVE_KIND_NEXT)) return Send(kEnter, "next", *next);
  std::vector<v1::Move> passes;
  for (const int seat : table.WhoMay(v1::MOVE_KIND_PASS)) {
    passes.push_back(table.NewMove(v1::MOVE_KIND_PASS, seat));
  }
  if (passes.empty() && !(table.bot_pause.has_value() && !turn.has_result())) return std::nullopt;
  return Simple(kEnter, "no challenge", Action::kLetStand, std::move(passes));
}

void AddActivePlayersChoices(const Table& table, std::vector<Choice>& choices) {
  const int seat = table.view.active_seat();
  if (!table.IsPersonHere(seat)) return;
  if (table.Allowed(seat, v1::MOVE_KIND_GUESS) != nullptr) {
    choices.push_back(Simple('g', table.view.turn().has_guess() ? "guess again" : "guess the name",
                             Action::kAskName, {table.NewMove(v1::MOVE_KIND_GUESS, seat)}));
  }
  if (const v1::AllowedMove* skip = table.Allowed(seat, v1::MOVE_KIND_SKIP)) {
    choices.push_back(Send('s', Priced("skip", *skip), table.NewMove(v1::MOVE_KIND_SKIP, seat)));
  }
  if (const v1::AllowedMove* buy = table.Allowed(seat, v1::MOVE_KIND_BUY)) {
    choices.push_back(Send('b', Priced("buy", *buy), table.NewMove(v1::MOVE_KIND_BUY, seat)));
  }
}

// Online the first call wins, so it goes out at once. Around one screen there is no race: the call
// waits for its answer, no clock runs, and the challenger can still back out.
void AddChallenge(const Table& table, std::vector<Choice>& choices) {
  const std::vector<int> seats = table.WhoMay(v1::MOVE_KIND_CHALLENGE);
  if (seats.empty()) return;
  std::vector<Choice> callers;
  for (const int seat : seats) {
    v1::Move call = table.NewMove(v1::MOVE_KIND_CHALLENGE, seat);
    call.mutable_challenge()->set_doubted_slot(table.view.turn().slot());
    callers.push_back(Simple(kNoKey, table.Name(seat),
                             table.HasRemotePlayers() ? Action::kSend : Action::kPickChallengeSlot,
                             {call}));
  }
  const std::string label =
      Priced("challenge", *table.Allowed(seats.front(), v1::MOVE_KIND_CHALLENGE));
  // Among three or more, even a lone candidate is asked for: someone without a token may have
  // pressed the key.
  if (table.People().size() > 2) {
    choices.push_back(Menu('c', label, "Who is challenging?", std::move(callers)));
  } else {
    AddOneOf('c', label, "Who is challenging?", std::move(callers), choices);
  }
}

// For each seat that a move of this kind may name, a move by someone here who may name it.
std::map<int, v1::Move> MovesBySubject(const Table& table, v1::MoveKind kind) {
  std::map<int, v1::Move> moves;
  for (const int seat : table.WhoMay(kind)) {
    for (const int subject : table.Allowed(seat, kind)->seats()) {
      moves.emplace(subject, table.NewMove(kind, seat));
    }
  }
  if (const v1::AllowedMove* allowed = table.AllowedToHost(kind)) {
    for (const int subject : allowed->seats()) {
      moves.emplace(subject, table.NewMove(kind, std::nullopt));
    }
  }
  return moves;
}

void AddOverride(const Table& table, std::vector<Choice>& choices) {
  std::vector<Choice> authors;
  for (auto& [author, move] : MovesBySubject(table, v1::MOVE_KIND_OVERRIDE)) {
    move.mutable_override()->set_author_seat(author);
    authors.push_back(Send(kNoKey, table.Name(author), move));
  }
  AddOneOf('a', "accept the guess", "Whose guess counts as right?", std::move(authors), choices);
}

void AddTableMenu(const Table& table, std::vector<Choice>& choices) {
  std::vector<Choice> options;
  if (const auto replace = ByAnyone(table, v1::MOVE_KIND_REPLACE)) {
    options.push_back(Send('r', "Replace a song that won't play", *replace));
  }
  if (const auto correct = ByAnyone(table, v1::MOVE_KIND_CORRECT)) {
    options.push_back(Simple('c', "Correct this card's year", Action::kAskYear, {*correct}));
  }
  std::vector<Choice> targets;
  for (auto& [seat, move] : MovesBySubject(table, v1::MOVE_KIND_REMOVE)) {
    move.mutable_remove()->set_target_seat(seat);
    targets.push_back(Confirmed(kNoKey, table.Name(seat),
                                absl::StrCat("Remove ", table.Name(seat), " for good?"), move));
  }
  AddOneOf('x', "Remove a player", "Who is to be removed?", std::move(targets), options);
  std::vector<Choice> leavers;
  for (const int seat : table.WhoMay(v1::MOVE_KIND_LEAVE)) {
    leavers.push_back(Confirmed(kNoKey, table.Name(seat),
                                absl::StrCat(table.Name(seat), ", give up your seat for good?"),
                                table.NewMove(v1::MOVE_KIND_LEAVE, seat)));
  }
  AddOneOf('l', "Leave the match", "Who is leaving?", std::move(leavers), options);
  if (const auto finish = ByAnyone(table, v1::MOVE_KIND_FINISH)) {
    options.push_back(
        Confirmed('f', "Finish the match now", "Finish the match for everyone?", *finish));
  }
  if (!options.empty()) choices.push_back(Menu('m', "more", "At the table", std::move(options)));
}

void AddSongChoices(const Table& table, std::vector<Choice>& choices) {
  const v1::Turn& turn = table.view.turn();
  if (turn.qr_payload().empty() || turn.has_result()) return;
  if (!turn.qr_payload_is_search()) choices.push_back(Simple('o', "open link", Action::kOpenLink));
  if (table.can_play_audio) choices.push_back(Simple('l', "listen", Action::kToggleAudio));
  // These two are offered by the screen, where they are needed.
  choices.push_back(Simple('v', "", Action::kShowCode));
  choices.push_back(Simple('i', "", Action::kSwapCode));
}

void AddTurnChoices(const Table& table, const UiState& ui, std::vector<Choice>& choices) {
  if (std::optional<Choice> main = MainChoice(table, ui)) choices.push_back(*std::move(main));
  if (const auto picker = FindPicker(table, ui); !picker.has_value() || !picker->challenge) {
    AddActivePlayersChoices(table, choices);
    AddChallenge(table, choices);
  }
  AddOverride(table, choices);
  AddSongChoices(table, choices);
  choices.push_back(Simple('t', "timelines", Action::kShowTimelines));
}

}  // namespace

std::optional<Picker> FindPicker(const Table& table, const UiState& ui) {
  const v1::Turn& turn = table.view.turn();
  Picker picker;
  picker.challenge = turn.has_challenge() || ui.challenger.has_value();
  picker.seat = turn.has_challenge() ? turn.challenge().seat()
                                     : ui.challenger.value_or(table.view.active_seat());
  if (!table.IsPersonHere(picker.seat)) return std::nullopt;
  const v1::AllowedMove* allowed =
      table.Allowed(picker.seat, picker.challenge ? v1::MOVE_KIND_CHALLENGE : v1::MOVE_KIND_PLACE);
  if (allowed == nullptr || allowed->slots().empty()) return std::nullopt;
  picker.slots.assign(allowed->slots().begin(), allowed->slots().end());
  std::sort(picker.slots.begin(), picker.slots.end());
  return picker;
}

std::vector<Choice> Choices(const Table& table, const UiState& ui) {
  std::vector<Choice> choices;
  if (table.view.finished()) {
    if (!table.view.rematch_id().empty()) {
      choices.push_back(Simple('r', "go to the rematch", Action::kRematch));
    } else if (table.IsHost() || !table.People().empty()) {
      choices.push_back(Simple('r', "rematch", Action::kRematch));
    }
    choices.push_back(Simple('t', "timelines", Action::kShowTimelines));
  } else if (table.view.phase() != v1::PHASE_LOBBY) {
    AddTurnChoices(table, ui, choices);
  } else if (table.IsHost() && !table.view.players().empty()) {
    choices.push_back(Simple(kEnter, "start the match", Action::kStart));
  }
  AddTableMenu(table, choices);
  choices.push_back(Simple('?', "help", Action::kShowHelp));
  choices.push_back(Simple('q', "quit", Action::kQuit));
  return choices;
}

std::optional<Choice> OpenMenu(const Table& table, const UiState& ui) {
  if (ui.menu.empty()) return std::nullopt;
  Choice menu;
  menu.options = Choices(table, ui);
  for (const std::string& label : ui.menu) {
    const auto found = std::find_if(menu.options.begin(), menu.options.end(),
                                    [&](const Choice& option) { return option.label == label; });
    if (found == menu.options.end() || found->action != Action::kOpenMenu) return std::nullopt;
    menu = Choice(*found);
  }
  for (int i = 0; i < std::min<int>(menu.options.size(), 9); ++i) {
    if (menu.options[i].key == kNoKey) menu.options[i].key = '1' + i;
  }
  return menu;
}

}  // namespace yearworm::play

#include "client/play/choices.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "client/play/styled_text.h"
#include "client/text/describe_crowd.h"
#include "client/text/people.h"

namespace yearworm::play {
namespace {

using absl::StrCat;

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

// For what is costly: Enter alone says no.
Choice Confirmed(Key key, std::string label, std::string question, const v1::Move& move) {
  return Menu(key, std::move(label), std::move(question),
              {Simple(kNoKey, "No", Action::kNone), Send(kNoKey, "Yes", move)});
}

// For what is done often, or in a hurry: Enter says yes.
Choice Offered(Key key, std::string label, std::string question, Choice yes) {
  return Menu(key, std::move(label), std::move(question),
              {std::move(yes), Simple(kNoKey, "Not yet", Action::kNone)});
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
  return StrCat(label, " ", Repeat("●", allowed.cost()));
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
  return Simple(kEnter, StrCat("challenge with slot ", slot),
                table.NeedsName() ? Action::kAskName : Action::kSend, {move});
}

// The obvious next step.
std::optional<Choice> MainChoice(const Table& table, const UiState& ui) {
  if (table.view.paused()) return std::nullopt;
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
  if (const auto commit = ByAnyone(table, v1::MOVE_KIND_COMMIT))
    return Send(kEnter, "commit", *commit);
  if (const auto next = ByAnyone(table, v1::MOVE_KIND_NEXT)) return Send(kEnter, "next", *next);
  // A pass is final, and only hastens a reveal that has to wait.
  if (ByAnyone(table, v1::MOVE_KIND_REVEAL).has_value()) return std::nullopt;
  std::vector<v1::Move> passes;
  for (const int seat : table.WhoMay(v1::MOVE_KIND_PASS)) {
    passes.push_back(table.NewMove(v1::MOVE_KIND_PASS, seat));
  }
  if (passes.empty() && !(table.bot_pause.has_value() && !turn.has_result())) return std::nullopt;
  return Simple(kEnter, "no challenge", Action::kLetStand, std::move(passes));
}

// What a reveal would cut short.
std::string RevealQuestion(const Table& table) {
  const v1::Turn& turn = table.view.turn();
  std::string question = "Turn the card over?";
  if (table.IsTogether())
    return StrCat(question, " ", client::DescribeProgress(table.view.crowd()));
  const bool name_counts =
      table.NeedsName() || table.view.settings().name_bonus() != v1::NAME_RULE_NONE;
  if (name_counts && !turn.has_guess()) question += " There is no guess yet.";
  if (!table.WhoMay(v1::MOVE_KIND_CHALLENGE).empty()) question += " Last call for a challenge!";
  return question;
}

void AddActivePlayersChoices(const Table& table, std::vector<Choice>& choices) {
  const int seat = table.view.active_seat();
  if (const auto reveal = ByAnyone(table, v1::MOVE_KIND_REVEAL)) {
    choices.push_back(
        Offered('r', "reveal", RevealQuestion(table), Send(kNoKey, "Reveal", *reveal)));
  }
  if (!table.IsPersonHere(seat)) return;
  const bool has_guess = table.view.turn().has_guess();
  if (table.Allowed(seat, v1::MOVE_KIND_GUESS) != nullptr) {
    choices.push_back(Simple('g', has_guess ? "guess again" : "guess", Action::kAskName,
                             {table.NewMove(v1::MOVE_KIND_GUESS, seat)}));
  }
  const auto add_paid = [&](Key key, v1::MoveKind kind, const char* label, const char* what) {
    const v1::AllowedMove* allowed = table.Allowed(seat, kind);
    if (allowed == nullptr) return;
    choices.push_back(Confirmed(key, Priced(label, *allowed),
                                StrCat(what, " for ", Count(allowed->cost(), "token"), "?",
                                       has_guess ? " Your guess will not count." : ""),
                                table.NewMove(kind, seat)));
  };
  add_paid('s', v1::MOVE_KIND_SKIP, "skip", "Skip this song");
  add_paid('b', v1::MOVE_KIND_BUY, "buy", "Buy this card");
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
  choices.push_back(Menu('c', label, "Who is challenging, for 1 token?", std::move(callers)));
}

// A wrong guess counts as right only if another player says so, and they are asked who they are.
void AddOverride(const Table& table, std::vector<Choice>& choices) {
  std::map<int, std::vector<Choice>> by_author;
  const auto add = [&](const v1::AllowedMove& allowed, std::optional<int> seat) {
    for (const int author : allowed.seats()) {
      std::vector<Choice>& options = by_author[author];
      if (options.empty()) options.push_back(Simple(kNoKey, "Nobody", Action::kNone));
      v1::Move move = table.NewMove(v1::MOVE_KIND_OVERRIDE, seat);
      move.mutable_override()->set_author_seat(author);
      options.push_back(Send(kNoKey, seat ? table.Name(*seat) : "The host", move));
    }
  };
  for (const int seat : table.WhoMay(v1::MOVE_KIND_OVERRIDE)) {
    add(*table.Allowed(seat, v1::MOVE_KIND_OVERRIDE), seat);
  }
  const v1::AllowedMove* as_host = table.AllowedToHost(v1::MOVE_KIND_OVERRIDE);
  if (by_author.empty() && as_host != nullptr) add(*as_host, std::nullopt);
  std::vector<Choice> authors;
  authors.reserve(by_author.size());
  for (auto& [author, options] : by_author) {
    authors.push_back(Menu(kNoKey, table.Name(author),
                           StrCat("Who accepts ", table.Name(author), "'s guess as right?"),
                           std::move(options)));
  }
  AddOneOf('a', "accept the guess", "Whose guess counts as right?", std::move(authors), choices);
}

// The host may take out any seat or member, and a player a seat that keeps being passed over.
std::vector<Choice> Removals(const Table& table) {
  const v1::AllowedMove* allowed = table.AllowedToHost(v1::MOVE_KIND_REMOVE);
  std::optional<int> mover;
  if (const auto seats = table.WhoMay(v1::MOVE_KIND_REMOVE); allowed == nullptr && !seats.empty()) {
    mover = seats.front();
    allowed = table.Allowed(seats.front(), v1::MOVE_KIND_REMOVE);
  }
  std::vector<Choice> removals;
  for (const client::Named& target : client::EveryoneIn(table.view)) {
    const bool is_member = target.player_id != table.view.players(target.seat).player_id();
    const bool may =
        is_member ? table.IsHost() && !table.view.finished()
                  : allowed != nullptr && std::ranges::count(allowed->seats(), target.seat) > 0;
    if (!may) continue;
    v1::Move move = table.NewMove(v1::MOVE_KIND_REMOVE, is_member ? std::nullopt : mover);
    move.mutable_remove()->set_target_seat(target.seat);
    move.mutable_remove()->set_target_player_id(target.player_id);
    removals.push_back(Confirmed(
        kNoKey, is_member ? StrCat(target.name, ", of ", table.Name(target.seat)) : target.name,
        StrCat("Remove ", target.name, " for good?"), move));
  }
  return removals;
}

std::vector<Choice> Departures(const Table& table) {
  std::vector<Choice> departures;
  for (const int seat : table.WhoMay(v1::MOVE_KIND_LEAVE)) {
    for (const v1::Member& person : client::PeopleIn(table.view.players(seat))) {
      if (person.access_id() != table.access_id) continue;
      v1::Move move = table.NewMove(v1::MOVE_KIND_LEAVE, seat);
      move.set_player_id(person.player_id());
      departures.push_back(Confirmed(kNoKey, person.name(),
                                     StrCat(person.name(), ", leave the match for good?"), move));
    }
  }
  return departures;
}

void AddTableMenu(const Table& table, std::vector<Choice>& choices) {
  std::vector<Choice> options;
  if (const v1::AllowedMove* allowed = table.AllowedToHost(v1::MOVE_KIND_TAKE_BACK)) {
    for (const v1::ReachableTurn& turn : allowed->turns()) {
      // An open menu is found by its label, so the number keeps a question with its own turn.
      const std::string which =
          table.IsTogether() ? StrCat("round ", turn.number())
                             : StrCat(table.Name(turn.seat()), "'s turn (no. ", turn.number(), ")");
      v1::Move move = table.NewMove(v1::MOVE_KIND_TAKE_BACK, std::nullopt);
      move.mutable_take_back()->set_turn(turn.number());
      options.push_back(Confirmed(
          options.empty() ? 'u' : kNoKey, "Undo " + which,
          StrCat("Take back ", which, "? Cards and tokens return to how it began."), move));
    }
  }
  if (const auto replace = ByAnyone(table, v1::MOVE_KIND_REPLACE)) {
    options.push_back(Confirmed('r', "Replace a song that won't play",
                                "Show this card, and draw another for free?", *replace));
  }
  if (const auto pass_over = ByAnyone(table, v1::MOVE_KIND_PASS_OVER)) {
    const std::string& name = table.Name(table.view.active_seat());
    options.push_back(Confirmed('p', "Pass over " + name,
                                StrCat("End this turn without ", name, ", who stays in the match?"),
                                *pass_over));
  }
  if (const auto withdraw = ByAnyone(table, v1::MOVE_KIND_WITHDRAW_GUESS)) {
    options.push_back(
        Confirmed('w', "Withdraw the guess", "Play this card without a guess?", *withdraw));
  }
  if (const auto correct = ByAnyone(table, v1::MOVE_KIND_CORRECT)) {
    options.push_back(Simple('c', "Correct this card's year", Action::kAskYear, {*correct}));
  }
  AddOneOf('x', "Remove a player", "Who is to be removed?", Removals(table), options);
  AddOneOf('l', "Leave the match", "Who is leaving?", Departures(table), options);
  if (const auto finish = ByAnyone(table, v1::MOVE_KIND_FINISH)) {
    options.push_back(
        Confirmed('f', "Finish the match now", "Finish the match for everyone?", *finish));
  }
  if (const auto pause = ByAnyone(table, v1::MOVE_KIND_PAUSE)) {
    options.push_back(Offered('b', "Pause for a break", "Stop every clock until you resume?",
                              Send(kNoKey, "Pause", *pause)));
  }
  if (!options.empty()) choices.push_back(Menu('m', "more", "At the table", std::move(options)));
}

void AddSongChoices(const Table& table, std::vector<Choice>& choices) {
  if (!table.HasSong()) return;
  const bool has_link = !table.view.turn().qr_payload().empty();
  if (has_link) {
    choices.push_back(Offered('o', "open", "Open the song in a browser, which may show its name?",
                              Simple(kNoKey, "Open it", Action::kOpenLink)));
  }
  if (table.can_play_audio) choices.push_back(Simple(' ', "sound", Action::kToggleAudio));
  if (!table.search.empty()) {
    choices.push_back(Menu('v', "search",
                           "The search shows the answer. Is someone there who is not guessing?",
                           {Simple(kNoKey, "No", Action::kNone),
                            Simple(kNoKey, "Yes: show them its QR code", Action::kShowCode)}));
  }
  // These two are offered by the screen, where they are needed.
  if (has_link) choices.push_back(Simple('v', "", Action::kShowCode));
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
  const std::optional<v1::Move> resume = ByAnyone(table, v1::MOVE_KIND_RESUME);
  if (resume.has_value()) choices.push_back(Send(kEnter, "resume", *resume));
  if (table.view.finished()) {
    if (!table.view.rematch_id().empty()) {
      choices.push_back(Simple('r', "go to the rematch", Action::kRematch));
    } else if (table.IsHost() || !table.People().empty()) {
      choices.push_back(Simple('r', "rematch", Action::kRematch));
    }
    choices.push_back(Simple('t', "timelines", Action::kShowTimelines));
  } else if (table.view.phase() != v1::PHASE_LOBBY) {
    AddTurnChoices(table, ui, choices);
  } else if (table.MayStart() && !resume.has_value()) {
    choices.push_back(Simple(kEnter, "start the match", Action::kStart));
  }
  AddTableMenu(table, choices);
  choices.push_back(Simple('?', "help", Action::kShowHelp));
  const Choice quit = Simple('q', "quit", Action::kQuit);
  choices.push_back(table.view.finished() ? quit
                                          : Offered('q', "quit", "Quit? The match is saved.",
                                                    Simple(kNoKey, "Quit", Action::kQuit)));
  return choices;
}

std::optional<v1::Move> GuessOnOffer(const Table& table, const UiState& ui) {
  const std::optional<Picker> picker = FindPicker(table, ui);
  if (picker.has_value() && picker->challenge) return std::nullopt;
  return ByAnyone(table, v1::MOVE_KIND_GUESS);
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

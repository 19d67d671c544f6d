#include "client/play/input.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/text/moves.h"

namespace yearworm::play {
namespace {

// Well past what the server takes, so that it is the one to say what is too long.
constexpr size_t kMaxFieldBytes = 1000;
constexpr absl::Duration kDoublePress = absl::Milliseconds(400);
constexpr absl::Duration kEndOfWord = absl::Seconds(2);

bool Contains(const std::vector<int>& slots, int slot) {
  return std::binary_search(slots.begin(), slots.end(), slot);
}

int StepOf(Key key) {
  if (key == kUp || key == kLeft) return -1;
  return key == kDown || key == kRight || key == kTab ? 1 : 0;
}

Form NameForm(const Table& table, const v1::Move& move) {
  Form form = {.question = absl::StrCat(table.Name(move.seat()), ", what is this song?"),
               .move = move,
               .fields = {{"Title", ""}, {"Artist", ""}},
               // A rival at this screen could copy an answer that wins the card.
               .hidden = (table.NeedsName() || table.IsTogether()) && table.People().size() > 1};
  if (table.view.settings().year_to_win()) form.fields.push_back({"Year", ""});
  return form;
}

Effect Choose(const Table& table, const Choice& choice, UiState& ui) {
  ui.menu_cursor = 0;
  if (choice.action == Action::kOpenMenu) {
    ui.menu.push_back(choice.label);
    return {};
  }
  ui.menu.clear();
  ui.scroll = 0;
  switch (choice.action) {
    case Action::kPickChallengeSlot:
      ui.challenger = choice.moves.front().seat();
      CatchUp(table, ui);
      return {};
    case Action::kAskName:
      ui.form = NameForm(table, choice.moves.front());
      ui.asked_for_name |= choice.moves.front().has_guess();
      return {};
    case Action::kAskYear:
      ui.form = Form{.question = "When did this song first come out?",
                     .move = choice.moves.front(),
                     .fields = {{"Year", ""}}};
      return {};
    case Action::kShowHelp:
      ui.page = Page::kHelp;
      return {};
    case Action::kShowTimelines:
      ui.page = Page::kTimelines;
      return {};
    case Action::kShowCode:
      ui.page = Page::kCode;
      return {};
    case Action::kSwapCode:
      ui.code_swapped = !ui.code_swapped;
      return {};
    default:
      return {choice.action, choice.moves};
  }
}

// Null if no choice has the key.
const Choice* WithKey(const std::vector<Choice>& choices, Key key) {
  const auto choice = std::ranges::find(choices, key, &Choice::key);
  return choice != choices.end() ? &*choice : nullptr;
}

Effect SubmitForm(const Table& table, UiState& ui) {
  v1::Move move = ui.form->move;
  const std::vector<Field> fields = ui.form->fields;
  int year = 0;
  const bool has_year =
      fields.back().label == "Year" && (move.has_correct() || !fields.back().text.empty());
  if (has_year && (!absl::SimpleAtoi(fields.back().text, &year) || year < 1000 || year > 2999)) {
    ui.notice = "Type the year in four digits, such as 1984.";
    return {};
  }
  ui.form.reset();
  if (move.has_correct()) {
    move.mutable_correct()->set_year(year);
    return {Action::kSend, {move}};
  }
  v1::Guess guess;
  guess.set_title(std::string(absl::StripAsciiWhitespace(fields[0].text)));
  guess.set_artist(std::string(absl::StripAsciiWhitespace(fields[1].text)));
  guess.set_year(year);
  if (guess.ByteSizeLong() > 0) {
    *(move.has_guess() ? move.mutable_guess() : move.mutable_challenge()->mutable_guess()) = guess;
    if (move.has_guess() && table.SharesGuess(move.seat())) client::LeaveTheRest(move);
  } else if (move.has_guess()) {
    return {};
  }
  return {Action::kSend, {move}};
}

void Edit(Key key, std::string& text) {
  if (key == kBackspace) {
    while (!text.empty() && (text.back() & 0xc0) == 0x80) text.pop_back();
    if (!text.empty()) text.pop_back();
  } else if (key == kEraseWord) {
    absl::StripTrailingAsciiWhitespace(&text);
    text.resize(text.rfind(' ') + 1);
  } else if (key == kEraseLine) {
    text.clear();
  } else if (IsPrintable(key) && text.size() < kMaxFieldBytes) {
    text += ToUtf8(key);
  }
}

Effect HandleFormKey(const Table& table, Key key, UiState& ui) {
  Form& form = *ui.form;
  const int count = std::ssize(form.fields);
  if (key == kEnter && form.focus == count - 1) return SubmitForm(table, ui);
  if (key == kEscape) {
    ui.form.reset();
  } else if (key == kEnter || key == kTab || key == kUp || key == kDown) {
    form.focus = (form.focus + 1) % count;
  } else {
    Edit(key, form.fields[form.focus].text);
  }
  return {};
}

bool IsDigit(Key key) { return key >= '0' && key <= '9'; }

bool IsNumber(absl::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

// Whether the action only opens something, so that its key may yet turn out to begin a word.
bool MayBeUndone(Action action) {
  return action == Action::kOpenMenu || action == Action::kShowHelp ||
         action == Action::kShowTimelines || action == Action::kShowCode ||
         action == Action::kSwapCode;
}

// `ui.typed` is no command, so it becomes the start of a guess, or else is ignored. Whatever its
// first letters opened is closed again.
Effect TakeForWords(const Table& table, UiState& ui) {
  ui.menu.clear();
  ui.page = Page::kNone;
  if (ui.typed.size() == 2 && ui.typed[0] == 'i') ui.code_swapped = !ui.code_swapped;
  const std::optional<v1::Move> guess = GuessOnOffer(table, ui);
  if (!guess.has_value()) {
    ui.notice = "That is not a key of this screen, and no guess can be made now.";
    return {};
  }
  ui.form = NameForm(table, *guess);
  ui.form->fields[0].text = std::exchange(ui.typed, "");
  ui.asked_for_name = true;
  ui.cursor.reset();
  CatchUp(table, ui);
  return {};
}

Effect HandleMenuKey(const Table& table, const Choice& menu, Key key, UiState& ui) {
  const int count = std::ssize(menu.options);
  ui.menu_cursor = (std::min(ui.menu_cursor, count - 1) + StepOf(key) + count) % count;
  if (key == kEscape || key == kBackspace) ui.menu.clear();
  if (key == kEnter) return Choose(table, menu.options[ui.menu_cursor], ui);
  if (!IsPrintable(key)) return {};
  const Choice* option = WithKey(menu.options, key);
  if (option == nullptr) return TakeForWords(table, ui);
  if (option->moves.empty() ? option->action != Action::kOpenMenu
                            : option->action == Action::kSend) {
    // The last answer is only pointed at, and takes Enter.
    ui.menu_cursor = option - menu.options.data();
    return {};
  }
  if (!MayBeUndone(option->action)) ui.typed.clear();
  return Choose(table, *option, ui);
}

Effect HandlePageKey(const Table& table, Key key, UiState& ui) {
  if (StepOf(key) != 0) {
    ui.scroll = std::max(ui.scroll + StepOf(key), 0);
    return {};
  }
  // The key that opened the page closes it too.
  if (ui.typed.size() > 1 && ui.typed.front() != ui.typed.back()) return TakeForWords(table, ui);
  ui.typed.clear();
  ui.page = Page::kNone;
  ui.scroll = 0;
  return {};
}

// Returns whether the key was one that moves the cursor.
bool MoveCursor(const Picker& picker, Key key, UiState& ui) {
  const std::vector<int>& slots = picker.slots;
  // Four digits are a title, such as "1999".
  if (IsDigit(key) && IsNumber(ui.typed) && ui.typed.size() < 4) {
    int slot = std::stoi(ui.typed) % 100;
    if (slot > slots.back() + 1) slot %= 10;
    ui.cursor = slot;
    if (!Contains(slots, slot)) {
      ui.cursor.reset();
      ui.notice = absl::StrCat("Slot ", slot, " is not on offer.");
    }
    return true;
  }
  const int step = StepOf(key);
  if (step == 0) return false;
  if (!ui.cursor.has_value()) {
    ui.cursor = step > 0 ? slots.front() : slots.back();
    return true;
  }
  const int at = std::lower_bound(slots.begin(), slots.end(), *ui.cursor) - slots.begin();
  ui.cursor = slots[std::clamp<int>(at + step, 0, std::ssize(slots) - 1)];
  return true;
}

}  // namespace

void CatchUp(const Table& table, UiState& ui) {
  const v1::Turn& turn = table.view.turn();
  const bool next_person =
      std::exchange(ui.seat, table.view.active_seat()) != table.view.active_seat();
  if (ui.draw != turn.draw() || next_person) {
    ui.draw = turn.draw();
    ui.cursor.reset();
    ui.challenger.reset();
    ui.asked_for_name = false;
    // A search is shown only for the card for which it was asked.
    if (ui.page == Page::kCode && turn.qr_payload_is_search()) ui.page = Page::kNone;
    ui.notice.clear();
  }
  if (ui.challenger.has_value() &&
      (turn.has_challenge() || table.Allowed(*ui.challenger, v1::MOVE_KIND_CHALLENGE) == nullptr)) {
    ui.challenger.reset();
  }
  const std::optional<Picker> picker = FindPicker(table, ui);
  const bool challenging = picker.has_value() && picker->challenge;
  if (challenging != ui.challenging || !picker.has_value() ||
      (ui.cursor.has_value() && challenging && !Contains(picker->slots, *ui.cursor))) {
    ui.cursor.reset();
  }
  ui.challenging = challenging;
  if (picker.has_value() && !challenging && !ui.cursor.has_value() && turn.has_slot()) {
    ui.cursor = turn.slot();
  }
  if (!OpenMenu(table, ui).has_value()) ui.menu.clear();
  if (ui.page == Page::kCode && (table.Code().empty() || !table.HasSong())) {
    ui.page = Page::kNone;
  }
}

Effect HandleKey(const Table& table, Key key, UiState& ui) {
  const absl::Duration pause = table.now - std::exchange(ui.last_key_time, table.now);
  const bool doubled = std::exchange(ui.last_key, key) == key && pause < kDoublePress;
  ui.notice.clear();
  if (ui.form.has_value()) return HandleFormKey(table, key, ui);
  if (pause > kEndOfWord && ui.menu.empty()) ui.typed.clear();
  const std::string before =
      std::exchange(ui.typed, IsPrintable(key) ? ui.typed + ToUtf8(key) : "");
  if (ui.page != Page::kNone) return HandlePageKey(table, key, ui);
  if (const std::optional<Choice> menu = OpenMenu(table, ui)) {
    return HandleMenuKey(table, *menu, key, ui);
  }
  if (key == kEndOfInput) return {Action::kQuit, {}};
  if (key == kEscape) {
    ui.challenger.reset();
    ui.cursor.reset();
    CatchUp(table, ui);
    return {};
  }
  const std::optional<Picker> picker = FindPicker(table, ui);
  if (picker.has_value() && MoveCursor(*picker, key, ui)) return {};
  if (table.view.finished()) ui.scroll = std::max(ui.scroll + StepOf(key), 0);

  const std::vector<Choice> choices = Choices(table, ui);
  const Choice* choice = WithKey(choices, key);
  if (IsPrintable(key)) {
    // A command comes first, or straight after a slot's number.
    if (choice == nullptr || !(key == ' ' ? before.empty() : IsNumber(before)))
      return TakeForWords(table, ui);
    if (!MayBeUndone(choice->action)) ui.typed.clear();
  } else if (key == kEnter && !IsNumber(before)) {
    // It only ends words that were ignored.
    return {};
  } else if (key == kEnter && choice == nullptr) {
    if (picker.has_value())
      ui.notice = "Choose a slot first: use the arrow keys, or type its number.";
    if (WithKey(choices, 'r') != nullptr && !table.view.finished() &&
        !(picker && (picker->challenge || table.IsTogether()))) {
      ui.notice = "To turn the card over, press r.";
    }
  }
  // One Enter too many must not clear a result, or start a clock.
  return choice == nullptr || (doubled && key == kEnter) ? Effect() : Choose(table, *choice, ui);
}

}  // namespace yearworm::play

#include "client/play/input.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace yearworm::play {
namespace {

// Well past what the server takes, so that it is the one to say what is too long.
constexpr size_t kMaxFieldBytes = 1000;

bool Contains(const std::vector<int>& slots, int slot) {
  return std::binary_search(slots.begin(), slots.end(), slot);
}

int StepOf(Key key) {
  if (key == kUp || key == kLeft) return -1;
  return key == kDown || key == kRight || key == kTab ? 1 : 0;
}

Form NameForm(const Table& table, const v1::Move& move) {
  return {.question = absl::StrCat(table.Name(move.seat()), ", what is this song?"),
          .move = move,
          .fields = {{"Title", ""}, {"Artist", ""}},
          .hidden = move.has_challenge() && table.People().size() > 1};
}

Effect Choose(const Table& table, const Choice& choice, UiState& ui) {
  ui.menu_cursor = 0;
  if (choice.action == Action::kOpenMenu) {
    ui.menu.push_back(choice.label);
    return {};
  }
  ui.menu.clear();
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

Effect ChooseByKey(const Table& table, const std::vector<Choice>& choices, Key key, UiState& ui) {
  if (key >= 'A' && key <= 'Z') key += 'a' - 'A';
  for (const Choice& choice : choices) {
    if (choice.key == key) return Choose(table, choice, ui);
  }
  return {};
}

Effect SubmitForm(UiState& ui) {
  v1::Move move = ui.form->move;
  const std::vector<Field> fields = ui.form->fields;
  if (move.has_correct()) {
    int year = 0;
    if (!absl::SimpleAtoi(fields[0].text, &year)) {
      ui.notice = "Type the year in digits, such as 1984.";
      return {};
    }
    move.mutable_correct()->set_year(year);
    ui.form.reset();
    return {Action::kSend, {move}};
  }
  ui.form.reset();
  v1::Guess guess;
  guess.set_title(std::string(absl::StripAsciiWhitespace(fields[0].text)));
  guess.set_artist(std::string(absl::StripAsciiWhitespace(fields[1].text)));
  if (!guess.title().empty() || !guess.artist().empty()) {
    *(move.has_guess() ? move.mutable_guess() : move.mutable_challenge()->mutable_guess()) = guess;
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

Effect HandleFormKey(Key key, UiState& ui) {
  Form& form = *ui.form;
  const int count = std::ssize(form.fields);
  if (key == kEnter && form.focus == count - 1) return SubmitForm(ui);
  if (key == kEscape) {
    ui.form.reset();
  } else if (key == kEnter || key == kTab || key == kUp || key == kDown) {
    form.focus = (form.focus + 1) % count;
  } else {
    Edit(key, form.fields[form.focus].text);
  }
  return {};
}

Effect HandleMenuKey(const Table& table, const Choice& menu, Key key, UiState& ui) {
  const int count = std::ssize(menu.options);
  ui.menu_cursor = (std::min(ui.menu_cursor, count - 1) + StepOf(key) + count) % count;
  if (key == kEscape || key == 'q') {
    ui.menu.clear();
    return {};
  }
  if (key == kEnter) return Choose(table, menu.options[ui.menu_cursor], ui);
  return ChooseByKey(table, menu.options, key, ui);
}

// Returns whether the key was one that moves the cursor.
bool MoveCursor(const Picker& picker, Key key, bool after_digit, UiState& ui) {
  const std::vector<int>& slots = picker.slots;
  if (key >= '0' && key <= '9') {
    const int digit = static_cast<int>(key - '0');
    const int longer = ui.typed_number * 10 + digit;
    ui.typed_number = after_digit && longer <= slots.back() + 1 ? longer : digit;
    ui.typing_number = true;
    ui.cursor = ui.typed_number;
    if (!Contains(slots, ui.typed_number)) {
      ui.cursor.reset();
      ui.notice = absl::StrCat("Slot ", ui.typed_number, " is not on offer.");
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
  if (ui.draw != turn.draw()) {
    ui.draw = turn.draw();
    ui.cursor.reset();
    ui.challenger.reset();
    ui.asked_for_name = false;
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
  if (ui.page == Page::kCode && (turn.qr_payload().empty() || turn.has_result())) {
    ui.page = Page::kNone;
  }
}

Effect HandleKey(const Table& table, Key key, UiState& ui) {
  const bool after_digit = std::exchange(ui.typing_number, false);
  ui.notice.clear();
  if (ui.form.has_value()) return HandleFormKey(key, ui);
  if (std::exchange(ui.page, Page::kNone) != Page::kNone) return {};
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
  if (const std::optional<Picker> picker = FindPicker(table, ui)) {
    if (MoveCursor(*picker, key, after_digit, ui)) return {};
    if (key == kEnter && !ui.cursor.has_value()) {
      ui.notice = "Choose a slot first: use the arrow keys, or type its number.";
      return {};
    }
  }
  return ChooseByKey(table, Choices(table, ui), key, ui);
}

}  // namespace yearworm::play

#include "client/play/footer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/play/choices.h"

namespace yearworm::play {
namespace {

using absl::StrCat;

constexpr int kWholeName = 64;
constexpr int kShortestName = 3;
constexpr int kRoomForMainKeys = 70;

enum class Detail { kAll, kCounts, kCards };

Line PlayerBadge(const Table& table, int seat, int name_width, Detail detail) {
  const v1::Player& player = table.view.players(seat);
  const bool active = seat == table.view.active_seat();
  Line badge(active && detail == Detail::kAll ? "▶ " : "", kAccent);
  badge.Add(Line(player.name(), active               ? kAccent
                                : table.IsAway(seat) ? kQuiet
                                                     : kBold)
                .Clipped(name_width));
  badge.Add(StrCat(" ", table.Cards(seat)));
  if (detail == Detail::kAll) {
    badge.Add(StrCat("/", table.view.settings().target()));
    if (player.tokens() > 0) badge.Add(" " + Repeat("●", player.tokens()), kGold);
  }
  if (detail == Detail::kCounts) badge.Add(StrCat("●", player.tokens()), kGold);
  return table.IsAway(seat) ? badge.Add(detail == Detail::kAll ? " away" : "✗", kBad) : badge;
}

// Everyone in `height` lines, with as much of their names as that leaves room for.
Lines DrawPlayers(const Table& table, int width, int height) {
  const auto draw = [&](int name_width, Detail detail) {
    Lines badges;
    for (const int seat : table.view.turn_order())
      badges.push_back(PlayerBadge(table, seat, name_width, detail));
    return Flow(badges, detail == Detail::kAll ? 3 : detail == Detail::kCounts ? 2 : 1, width);
  };
  for (const auto& [detail, shortest] :
       {std::pair(Detail::kAll, 16), {Detail::kCounts, 7}, {Detail::kCards, kShortestName}}) {
    for (int name_width = kWholeName; name_width >= shortest;
         name_width -= name_width > 20 ? 4 : 1) {
      if (Lines lines = draw(name_width, detail); std::ssize(lines) <= height) return lines;
    }
  }
  const Line others(StrCat("  t all ", table.view.turn_order_size()), kQuiet);
  return {PlayerBadge(table, table.view.active_seat(), width / 3, Detail::kAll).Add(others)};
}

// At most `height` lines. Those that are left out are on the help page.
Lines DrawKeys(Lines hints, int width, int height) {
  Lines lines = Flow(hints, 2, width);
  while (std::ssize(lines) > height && hints.size() > 1) {
    hints.pop_back();
    hints.back() = KeyHint("?", "all keys");
    lines = Flow(hints, 2, width);
  }
  return lines;
}

Lines DialogHints(const Table& table, const UiState& ui, const Display& display) {
  const char* arrows = display.unicode ? "↑↓" : "Up/Down";
  if (ui.form.has_value()) {
    const bool last = ui.form->focus + 1 == std::ssize(ui.form->fields);
    return {KeyHint("Enter", last ? "done" : "next field"), KeyHint("Esc", "cancel")};
  }
  if (ui.page != Page::kNone) return {KeyHint("Esc", "back"), KeyHint(arrows, "scroll")};
  if (ui.menu.empty()) return KeyHints(table, ui, display);
  return {KeyHint(arrows, "choose"), KeyHint("Enter", "confirm"), KeyHint("Esc", "back")};
}

}  // namespace

Line KeyHint(absl::string_view key, absl::string_view label) {
  const size_t price = std::min(label.find("●"), label.size());
  return Line(key, kAccent).Add(" ").Add(label.substr(0, price)).Add(label.substr(price), kGold);
}

Lines KeyHints(const Table& table, const UiState& ui, const Display& display) {
  Lines hints;
  const std::optional<Picker> picker = FindPicker(table, ui);
  if (picker.has_value() && !ui.cursor.has_value()) {
    hints.push_back(
        KeyHint(display.unicode ? "←→ or number" : "Arrows or number", "choose a slot"));
  }
  for (const Choice& choice : Choices(table, ui)) {
    if (choice.key == kEnter) {
      hints.emplace_back(StrCat(" Enter ", choice.label, " "), kChosen);
    } else if (choice.label == "reveal" && hints.empty()) {
      hints.emplace_back(" r reveal ", kChosen);
    } else if (!choice.label.empty()) {
      hints.push_back(KeyHint(choice.key == ' ' ? "Space" : ToUtf8(choice.key), choice.label));
    } else if (choice.action == Action::kSwapCode && !display.color) {
      hints.push_back(KeyHint("i", "invert code"));
    }
  }
  if (ui.challenger.has_value()) hints.push_back(KeyHint("Esc", "back out"));
  return hints;
}

Lines DrawFooter(const Table& table, const UiState& ui, const Display& display, int width,
                 bool with_players) {
  const bool in_turn = table.InPlay() && ui.page == Page::kNone;
  const bool cramped = display.rows < 20;
  const int room = cramped ? 1 : 2;
  // A crowd takes a line from the keys.
  const bool crowded =
      with_players && !cramped && width >= kRoomForMainKeys && table.view.turn_order_size() > 14;
  const int key_lines = crowded ? 1 : 2;
  Lines lines = with_players ? DrawPlayers(table, width, crowded ? 3 : room) : Lines();
  Lines remarks = Wrap(ui.notice, kBad, width, 2);
  if (in_turn && !cramped) {
    constexpr char kLegend[] = "Beside each name: cards won, and a ● for each token to spend.";
    const bool explain = table.news.empty() && table.view.turn().number() == 1;
    if (remarks.empty()) remarks = Wrap(explain ? kLegend : table.news, kQuiet, width, room);
    remarks.resize(room);
  }
  // In a very small window, a notice takes the players' place.
  if (cramped && !remarks.empty()) lines.clear();
  Append(remarks, lines);
  Lines keys = DrawKeys(DialogHints(table, ui, display), width, key_lines);
  if (in_turn) keys.resize(key_lines);
  Append(keys, lines);
  return lines;
}

}  // namespace yearworm::play

#include "client/play/screen.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/play/card_picture.h"
#include "client/play/choices.h"
#include "client/play/footer.h"
#include "client/play/pages.h"
#include "client/play/qr_picture.h"
#include "client/play/timeline_picture.h"
#include "client/play/turn_picture.h"
#include "client/text/describe.h"

namespace yearworm::play {
namespace {

using absl::StrCat;

// The least that the text beside a QR code or a card can do with, margins included.
constexpr int kMinTextColumns = 33;
// The header, a QR code and the footer.
constexpr int kRowsOfTurn = 27;
// With fewer lines for a turn, it is said in few words.
constexpr int kSmallTurn = 12;

Line DrawHeader(const Table& table, int width) {
  const v1::Settings& settings = table.view.settings();
  if (table.reconnecting) {
    return Line(" Reconnecting… Your match is safe.",
                {.foreground = 16, .background = 214, .bold = true, .stands_out = true})
        .PadTo(width, {.background = 214, .stands_out = true});
  }
  Style title = kBar;
  title.bold = true;
  Line line(" ♪ YEARWORM  ", title);
  line.Add(client::DescribeMode(settings.mode()), kBar);
  if (table.IsTogether()) line.Add(" together", kBar);
  if (table.InPlay() && table.view.last_round()) {
    line.Add(" ", kBar).Add(" LAST ROUND ", kChosen);
  } else if (width >= 40) {
    line.Add(StrCat(table.IsCoOp() ? " · reach " : " · first to ", settings.target()), kBar);
    if (settings.rounds() > 0)
      line.Add(StrCat(" · round ", std::max(table.view.round(), 1), "/", settings.rounds()), kBar);
  }
  std::string facts;
  if (settings.seeded()) absl::StrAppend(&facts, "  seeded");
  if (table.People().empty()) absl::StrAppend(&facts, "  watching");
  if (table.view.locked()) {
    absl::StrAppend(&facts, "  locked");
  } else if (!table.join_command.empty()) {
    absl::StrAppend(&facts, "  join code ", table.view.join_code());
  }
  const std::string deck = StrCat("  ", Count(table.view.cards_left(), "song"), " left");
  if (table.InPlay() && line.width() + std::ssize(facts) + std::ssize(deck) < width) facts += deck;
  const Line right(facts + " ", kBar);
  if (line.width() + right.width() <= width) line.PadTo(width - right.width(), kBar).Add(right);
  return line.PadTo(width, kBar).Clipped(width);
}

// A menu or a form, if one is open.
Lines DrawDialog(const Table& table, const UiState& ui, int width, int height) {
  if (ui.form.has_value()) return DrawForm(table, *ui.form, width, height);
  if (const auto menu = OpenMenu(table, ui)) return DrawMenu(*menu, ui.menu_cursor, width, height);
  return {};
}

// What has to be said in words because its picture has no room.
Lines WordsForPicture(const Table& table, int width) {
  const v1::Turn& turn = table.view.turn();
  if (turn.has_result()) {
    Lines lines = Wrap(client::DescribeCard(turn.result().card()), kAccent, width, 2);
    Append(DrawVerdicts(table, width), lines);
    return lines;
  }
  if (turn.qr_payload().empty()) return {};
  Lines lines = Wrap("No room for the QR code: press v.", kGold, width, 2);
  lines.emplace_back(turn.qr_payload());
  return lines;
}

Lines DrawTurn(const Table& table, const UiState& ui, bool has_picture, int width, int height) {
  Lines lines(height >= 22 ? 1 : 0);
  Lines dialog = DrawDialog(table, ui, width, std::max(height - (height < kSmallTurn ? 0 : 5), 1));
  if (height < kSmallTurn && !dialog.empty()) return dialog;
  Append(DrawHeading(table, ui, width, /*brief=*/height < kSmallTurn), lines);
  if (!has_picture) {
    // The timeline comes first, and needs two lines for each of two rows.
    Lines words = WordsForPicture(table, width);
    words.resize(std::clamp<int>(height - std::ssize(lines) - 4, std::min<int>(words.size(), 1),
                                 words.size()));
    Append(words, lines);
  }
  const int room = std::max<int>(height - std::ssize(lines), 1);
  // Whoever is typing a guess or answering a question still sees the timeline, if there is room.
  Append(dialog, lines);
  if (const int rest = room - std::ssize(dialog); dialog.empty() || rest >= 8) {
    if (!dialog.empty()) lines.emplace_back();
    Append(DrawTimeline(table, ui, width, dialog.empty() ? rest : rest - 1), lines);
  }
  return lines;
}

// All of a page, which may be longer than `height`.
Lines DrawPage(const Table& table, const UiState& ui, const Display& display, int height) {
  const int width = display.columns - 2;
  if (ui.page == Page::kHelp) return DrawHelp(table, KeyHints(table, ui, display), width);
  if (ui.page == Page::kTimelines) return DrawTimelines(table, width, height);
  if (Lines dialog = DrawDialog(table, ui, width, height - 1); !dialog.empty()) {
    dialog.insert(dialog.begin(), Line());
    return dialog;
  }
  return table.view.finished() ? DrawStandings(table, width, height)
                               : DrawLobby(table, width, height);
}

Lines PageFooter(const Table& table, const UiState& ui, const Display& display) {
  return DrawFooter(table, ui, display, display.columns - 2, /*with_players=*/false);
}

// The header, `body` and `footer`, filling `width` and `height`.
Lines Stack(const Table& table, Lines body, const Lines& footer, int width, int height) {
  body.resize(std::max<int>(height - 1 - std::ssize(footer), 0));
  Append(footer, body);
  Lines lines = {DrawHeader(table, width)};
  for (const Line& line : body) lines.push_back(Line(" ").Add(line).Clipped(width - 1));
  lines.resize(height);
  return lines;
}

// Puts `picture` against the right edge, from line `top`.
void Overlay(const Lines& picture, int top, int width, int columns, Lines& lines) {
  for (int i = 0; i < std::ssize(picture) && top + i < std::ssize(lines); ++i) {
    lines[top + i] = lines[top + i].Clipped(columns - width - 1);
    lines[top + i].AddAt(columns - width, picture[i].Clipped(width));
  }
}

// As large as the window allows.
Lines DrawCodePage(const Table& table, const Display& display) {
  Lines lines =
      table.search.empty() ? DrawQr(table.Code(), display, 1) : DrawSearchQr(table.search, display);
  if (lines.empty()) {
    lines =
        Wrap(display.unicode ? "The window is too small for this QR code."
                             : "Without a UTF-8 locale, the QR code needs a taller window. "
                               "Enlarge it, or quit and run: LC_ALL=C.UTF-8 yearworm play --resume",
             kGold, display.columns, 5);
  }
  lines.push_back(KeyHint("Esc", "back"));
  for (Line& line : lines) line = Centered(line, display.columns);
  lines.resize(display.rows);
  return lines;
}

// The card in play, face down or up, if it fits into `room`.
Lines DrawCardPicture(const Table& table, const Display& room) {
  const v1::Turn& turn = table.view.turn();
  Lines picture = turn.has_result() ? DrawCard(turn.result().card()) : DrawCardBack();
  if (turn.has_result()) Append(DrawVerdicts(table, kCardWidth + 1), picture);
  // Long verdicts matter more than large figures.
  if (std::ssize(picture) > room.rows || kCardWidth >= room.columns || room.rows < 14) return {};
  picture.front().PadTo(kCardWidth + 1);
  return picture;
}

// A large code takes the window's whole height, and everything else moves to its left.
Lines DrawBesideLargeCode(const Table& table, const UiState& ui, const Display& display,
                          const Lines& code) {
  const int left = display.columns - code.front().width();
  const Lines footer = DrawFooter(table, ui, display, left - 2, /*with_players=*/true);
  const Lines body = DrawTurn(table, ui, true, left - 2, display.rows - 1 - std::ssize(footer));
  Lines lines = Stack(table, body, footer, left, display.rows);
  lines.front() = DrawHeader(table, left - 1);
  Overlay(code, 0, code.front().width(), display.columns, lines);
  return lines;
}

Lines DrawTurnScreen(const Table& table, const UiState& ui, const Display& display) {
  const v1::Turn& turn = table.view.turn();
  const int columns = display.columns;
  // A tall window shows everyone's years under the turn.
  const int spare = display.rows - (display.unicode ? kRowsOfTurn : 2 * kRowsOfTurn);
  Lines everyone = spare > 0 ? DrawPlayerRows(table, columns - 2, spare) : Lines();
  if (std::ssize(everyone) > spare) everyone.clear();
  Lines footer = everyone;
  Append(DrawFooter(table, ui, display, columns - 2, /*with_players=*/everyone.empty()), footer);
  Display room = display;
  room.columns = columns - kMinTextColumns;
  room.rows = display.rows - 1 - std::ssize(footer);
  const int height = room.rows;

  const bool shows_code = !turn.has_result() && !turn.qr_payload().empty();
  const Lines picture =
      shows_code ? DrawQr(turn.qr_payload(), room, 2) : DrawCardPicture(table, room);
  if (shows_code && picture.empty()) {
    room.rows = display.rows;
    const Lines code = DrawQr(turn.qr_payload(), room, 1);
    if (!code.empty()) return DrawBesideLargeCode(table, ui, display, code);
  }
  const int width = picture.empty() ? 0 : picture.front().width();
  const int text_width = columns - 2 - width;
  Lines body = DrawTurn(table, ui, !picture.empty(), text_width, height);
  for (Line& line : body) line = line.Clipped(text_width);
  Lines lines = Stack(table, std::move(body), footer, columns, display.rows);
  Overlay(picture, 1, width, columns, lines);
  return lines;
}

}  // namespace

Lines DrawScreen(const Table& table, const UiState& ui, Display display) {
  display.light_background = display.light_background != ui.code_swapped;
  if (ui.page == Page::kCode) return DrawCodePage(table, display);
  if (table.InPlay() && ui.page == Page::kNone) return DrawTurnScreen(table, ui, display);
  const Lines footer = PageFooter(table, ui, display);
  const int height = display.rows - 1 - std::ssize(footer);
  return Stack(table, Window(DrawPage(table, ui, display, height), ui.scroll + height / 2, height),
               footer, display.columns, display.rows);
}

int HiddenLines(const Table& table, const UiState& ui, const Display& display) {
  if (ui.scroll == 0) return 0;
  const int height = display.rows - 1 - std::ssize(PageFooter(table, ui, display));
  return std::max<int>(std::ssize(DrawPage(table, ui, display, height)) - height, 0);
}

}  // namespace yearworm::play

#include "client/play/timeline_picture.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"

namespace yearworm::play {
namespace {

using Cards = google::protobuf::RepeatedPtrField<v1::Card>;

// Pale enough for black text. Decades eighty years apart share a colour.
Style DecadeStyle(int year) {
  constexpr int kColors[] = {217, 215, 221, 150, 116, 111, 183, 218};
  return {.foreground = 16,
          .background = kColors[(std::abs(year) / 10 + 5) % std::size(kColors)],
          .stands_out = true};
}

// What stands in a slot.
struct Mark {
  Style style;
  // One column.
  std::string sign;
  std::string label;
};

struct Marks {
  std::map<int, Mark> slots;
  // Slots have no numbers once a card has been won, since they have shifted.
  bool numbered = true;
  // The card that was just won, or -1.
  int new_card = -1;
  int focus = 0;
};

std::string YearsOfSlot(const Cards& cards, int slot) {
  if (cards.empty()) return "";
  if (slot == 0) return absl::StrCat(cards[0].year(), " or earlier");
  if (slot >= cards.size()) return absl::StrCat(cards.rbegin()->year(), " or later");
  return absl::StrCat(cards[slot - 1].year(), " to ", cards[slot].year());
}

Marks MarksOf(const Table& table, const UiState& ui) {
  const v1::Turn& turn = table.view.turn();
  const int active = table.view.active_seat();
  Marks marks;
  const auto mark = [&](int slot, Style style, const char* sign, std::string label) {
    marks.slots[slot] = {style, sign, std::move(label)};
    marks.focus = slot;
  };
  if (turn.has_result()) {
    const v1::Result& result = turn.result();
    if (result.has_owner_seat() && result.owner_seat() == active) {
      marks.new_card = marks.focus = result.timeline_index();
      marks.numbered = false;
      return marks;
    }
    for (const v1::Attempt* attempt : {&result.placement(), &result.challenge()}) {
      if (!attempt->has_slot()) continue;
      mark(attempt->slot(), attempt->slot_right() ? kGood : kBad, attempt->slot_right() ? "✓" : "✗",
           table.Name(attempt->seat()));
    }
    return marks;
  }
  if (turn.has_slot()) {
    mark(turn.slot(), kAccent, "♪", absl::StrCat(table.Name(active), " put it here"));
  }
  if (turn.challenge().has_slot()) {
    mark(turn.challenge().slot(), kGold, "!",
         absl::StrCat(table.Name(turn.challenge().seat()), " says here"));
  }
  if (ui.cursor.has_value() && marks.slots.count(*ui.cursor) == 0) {
    mark(*ui.cursor, kChosen, "▼", YearsOfSlot(table.view.players(active).timeline(), *ui.cursor));
  }
  return marks;
}

constexpr int kChipWidth = 6;
// With less, a title is mostly ellipsis.
constexpr int kMinTitleWidth = 9;
constexpr int kMaxCardWidth = 24;

// How cards are laid out in rows.
struct Grid {
  int per_row = 1;
  int card_width = kChipWidth;
  int title_lines = 0;
  int artist_lines = 0;
};

Line YearBand(int year, int width, bool is_new) {
  Line band(absl::StrCat(is_new ? "★" : " ", year), DecadeStyle(year));
  return band.PadTo(width, DecadeStyle(year));
}

// Cards `first` to just before `end`. A line stands in each slot, and its number over that line.
Lines DrawRow(const Cards& cards, const Marks& marks, const Grid& grid, int first, int end) {
  Line numbers;
  Lines lines(1 + grid.title_lines + grid.artist_lines);
  for (int slot = first; slot <= end; ++slot) {
    const int column = (slot - first) * (grid.card_width + 1);
    const auto mark = marks.slots.find(slot);
    const bool marked = mark != marks.slots.end();
    numbers.AddAt(column, marked ? Line(absl::StrCat(slot, mark->second.sign), mark->second.style)
                                 : Line(absl::StrCat(slot), kBold));
    for (Line& line : lines)
      line.AddAt(column, Line(marked ? "┃" : "│", marked ? mark->second.style : kQuiet));
    if (slot == end) break;
    const v1::Card& card = cards[slot];
    const bool is_new = slot == marks.new_card;
    Lines face = {YearBand(card.year(), grid.card_width, is_new)};
    if (grid.title_lines > 0) {
      Append(Wrap(card.title(), is_new ? kGood : kPlain, grid.card_width, grid.title_lines), face);
      Append(Wrap(card.artist(), kQuiet, grid.card_width,
                  std::max<int>(std::ssize(lines) - std::ssize(face), 1)),
             face);
    }
    for (size_t i = 0; i < std::min(face.size(), lines.size()); ++i) lines[i].Add(face[i]);
  }
  if (marks.numbered) lines.insert(lines.begin(), numbers);
  return lines;
}

Lines DrawGrid(const Cards& cards, const Marks& marks, const Grid& grid) {
  Lines lines;
  for (int first = 0; first < cards.size(); first += grid.per_row) {
    Append(DrawRow(cards, marks, grid, first, std::min(first + grid.per_row, cards.size())), lines);
  }
  return lines;
}

// The last slot's number and its sign reach past the last line.
int RoomForCards(int width) { return width - 3; }

// Rows of equal length, as few as `card_width` allows.
int CardsPerRow(int count, int width, int card_width) {
  const int most = std::max(RoomForCards(width) / (card_width + 1), 1);
  const int rows = (count + most - 1) / most;
  return rows == 0 ? 1 : (count + rows - 1) / rows;
}

// Empty if the cards cannot show their titles in `height` lines.
Lines DrawWithTitles(const Cards& cards, const Marks& marks, int width, int height) {
  Grid grid = {.per_row = CardsPerRow(cards.size(), width, kMinTitleWidth)};
  grid.card_width = std::min(RoomForCards(width) / grid.per_row - 1, kMaxCardWidth);
  if (grid.card_width < kMinTitleWidth) return {};
  for (const auto& [title_lines, artist_lines] : {std::pair(3, 2), {2, 1}, {2, 0}}) {
    if (title_lines > 2 && grid.card_width > 16) continue;
    grid.title_lines = title_lines;
    grid.artist_lines = artist_lines;
    if (Lines lines = DrawGrid(cards, marks, grid); std::ssize(lines) <= height) return lines;
  }
  return {};
}

Line CardLine(const v1::Card& card) {
  return YearChip(card.year())
      .Add(" ")
      .Add(card.title())
      .Add(absl::StrCat(" · ", card.artist()), kQuiet);
}

// Years alone, and below them as many titles as fit, around the slot in focus.
Lines DrawWithList(const Cards& cards, const Marks& marks, int width, int height) {
  const Grid grid = {.per_row = CardsPerRow(cards.size(), width, kChipWidth)};
  const Lines all = DrawGrid(cards, marks, grid);
  const int row_height = marks.numbered ? 2 : 1;
  const int rows = static_cast<int>(all.size()) / row_height;
  const int shown = std::clamp(height / row_height, std::min(rows, 1), rows);
  const int first = std::clamp(marks.focus / grid.per_row - shown / 2, 0, rows - shown);
  const auto top = all.begin() + static_cast<ptrdiff_t>(first) * row_height;
  Lines lines(top, top + static_cast<ptrdiff_t>(shown) * row_height);
  Lines list;
  for (const v1::Card& card : cards) list.push_back(CardLine(card));
  if (const int room = height - std::ssize(lines); room >= 4)
    Append(Window(list, marks.focus, room), lines);
  return lines;
}

// What the signs over the slots mean.
Lines DrawLegend(const Marks& marks, int width) {
  Lines entries;
  for (const auto& [slot, mark] : marks.slots) {
    entries.emplace_back(absl::StrCat(slot, mark.sign, " ", mark.label), mark.style);
  }
  return Flow(entries, 2, width);
}

}  // namespace

Line YearChip(int year) { return YearBand(year, kChipWidth, /*is_new=*/false); }

Lines DrawTimeline(const Table& table, const UiState& ui, int width, int height) {
  const Cards& cards = table.view.players(table.view.active_seat()).timeline();
  const Marks marks = MarksOf(table, ui);
  Lines legend = DrawLegend(marks, width);
  // The line is kept free, so that the cards do not move when a slot is chosen.
  legend.resize(height < 5 ? 0 : std::clamp<size_t>(legend.size(), 1, height < 18 ? 1 : 3));
  const int room = height - std::ssize(legend);
  Lines lines = DrawWithTitles(cards, marks, width, room);
  if (lines.empty()) lines = DrawWithList(cards, marks, width, room);
  Append(legend, lines);
  return lines;
}

Lines DrawCards(const v1::Player& player, int width, int height) {
  return DrawWithTitles(player.timeline(), {.numbered = false}, width, height);
}

Lines YearChips(const v1::Player& player, int columns) {
  Lines chips;
  for (const v1::Card& card : player.timeline()) {
    const std::string year = absl::StrCat(card.year());
    chips.push_back(columns >= kChipWidth
                        ? YearChip(card.year())
                        : Line(year.substr(year.size() - std::min<size_t>(columns, year.size())),
                               DecadeStyle(card.year())));
  }
  return chips;
}

}  // namespace yearworm::play

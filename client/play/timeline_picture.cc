#include "client/play/timeline_picture.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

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
  // One column, for where there is no room for the label.
  std::string sign;
  std::string label;
};

struct Marks {
  std::map<int, Mark> slots;
  // The card that was just won, or -1. The slots are then history, and are not drawn.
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
    mark(*ui.cursor, kChosen, "▶", YearsOfSlot(table.view.players(active).timeline(), *ui.cursor));
  }
  return marks;
}

Line CardLine(const v1::Card& card, bool is_new) {
  Line line(is_new ? "   ★ " : "     ", kGood);
  line.Add(YearChip(card.year())).Add(" ").Add(card.title(), is_new ? kGood : kPlain);
  return line.Add(absl::StrCat(" · ", card.artist()), kQuiet);
}

Line SlotLine(const Cards& cards, const Marks& marks, int slot) {
  const std::string number = absl::StrFormat("%4s", absl::StrCat("(", slot, ")"));
  if (const auto found = marks.slots.find(slot); found != marks.slots.end()) {
    const Mark& mark = found->second;
    return Line(absl::StrCat(number, " ", mark.sign, " ", mark.label, " "), mark.style);
  }
  // The first few turns teach what a slot means, and after that it would be clutter.
  return Line(number, kBold).Add(cards.size() <= 3 ? "   " + YearsOfSlot(cards, slot) : "", kQuiet);
}

Lines DrawDown(const Cards& cards, const Marks& marks) {
  Lines lines;
  for (int slot = 0; slot <= cards.size(); ++slot) {
    if (marks.new_card < 0) lines.push_back(SlotLine(cards, marks, slot));
    if (slot < cards.size()) lines.push_back(CardLine(cards[slot], slot == marks.new_card));
  }
  return lines;
}

// Each cell is a slot and the card after it. Below them, the slot in focus is spelled out.
Lines DrawAcross(const Cards& cards, const Marks& marks, int width, int height) {
  constexpr int kCellWidth = 10;
  const int per_row = std::max(width / kCellWidth, 1);
  Lines rows;
  for (int slot = 0; slot <= cards.size(); ++slot) {
    if (slot % per_row == 0) rows.emplace_back();
    const auto mark = marks.slots.find(slot);
    if (mark != marks.slots.end()) {
      rows.back().Add(mark->second.sign + absl::StrFormat("%2d ", slot), mark->second.style);
    } else if (marks.new_card < 0) {
      rows.back().Add(absl::StrFormat("%4s", absl::StrCat("(", slot, ")")), kBold);
    } else {
      rows.back().Add(slot == marks.new_card ? "  ★ " : "    ", kGood);
    }
    if (slot < cards.size()) rows.back().Add(YearChip(cards[slot].year()));
  }

  Lines detail;
  if (!marks.slots.empty() && height >= 9) {
    const int slot = marks.focus;
    detail.emplace_back();
    if (slot > 0 && slot <= cards.size()) detail.push_back(CardLine(cards[slot - 1], false));
    detail.push_back(SlotLine(cards, marks, slot));
    if (slot < cards.size()) detail.push_back(CardLine(cards[slot], false));
  }
  const int room = height - (detail.empty() ? 0 : 4);
  Lines lines;
  if (2 * std::ssize(rows) - 1 <= height - 4) {
    for (const Line& row : rows) Append({row, Line()}, lines);
    lines.pop_back();
  } else {
    lines = Window(rows, marks.focus / per_row, room);
  }
  Append(detail, lines);
  return lines;
}

Lines LargeText(absl::string_view text, Style style) {
  // Each glyph is five rows of three pixels, one octal digit a row. The last is a question mark.
  constexpr int kGlyphs[] = {075557, 026227, 071747, 071717, 055711, 074717,
                             074757, 071111, 075757, 075717, 071302};
  Lines lines(5);
  for (int row = 0; row < 5; ++row) {
    for (const char character : text) {
      const int glyph = kGlyphs[character >= '0' && character <= '9' ? character - '0' : 10];
      if (lines[row].width() > 0) lines[row].Add("  ");
      for (int bit = 2; bit >= 0; --bit) {
        lines[row].Add((glyph >> (3 * (4 - row) + bit) & 1) != 0 ? "██" : "  ", style);
      }
    }
  }
  return lines;
}

Lines Framed(const Lines& inside) {
  const std::string edge = Repeat("─", kCardWidth - 2);
  Lines lines = {Line(absl::StrCat("╭", edge, "╮"), kQuiet)};
  for (const Line& line : inside) {
    lines.push_back(Line("│ ", kQuiet)
                        .Add(Centered(line, kCardWidth - 4))
                        .AddAt(kCardWidth - 1, Line("│", kQuiet)));
  }
  lines.emplace_back(absl::StrCat("╰", edge, "╯"), kQuiet);
  return lines;
}

}  // namespace

Line YearChip(int year) { return Line(absl::StrCat(" ", year, " "), DecadeStyle(year)); }

Lines DrawTimeline(const Table& table, const UiState& ui, int width, int height) {
  const Cards& cards = table.view.players(table.view.active_seat()).timeline();
  const Marks marks = MarksOf(table, ui);
  Lines lines = DrawDown(cards, marks);
  return std::ssize(lines) <= height ? lines : DrawAcross(cards, marks, width, height);
}

Lines DrawCard(const v1::Card& card) {
  Lines inside = LargeText(absl::StrCat(card.year()), kAccent);
  inside.emplace_back();
  Append(Wrap(card.title(), kBold, kCardWidth - 4, 2), inside);
  Append(Wrap(card.artist(), kPlain, kCardWidth - 4, 2), inside);
  return Framed(inside);
}

Lines DrawCardBack() {
  Lines inside = LargeText("????", kQuiet);
  Append({Line(), Line("♪ ♪ ♪", kAccent), Line()}, inside);
  return Framed(inside);
}

Line DrawYears(const v1::Player& player, int width) {
  const bool roomy = player.timeline_size() * 7 <= width;
  Line line;
  for (const v1::Card& card : player.timeline()) {
    if (line.width() > 0) line.Add(" ");
    line.Add(roomy ? YearChip(card.year())
                   : Line(absl::StrCat(card.year()), DecadeStyle(card.year())));
  }
  return line.Clipped(width);
}

}  // namespace yearworm::play

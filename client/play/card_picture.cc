#include "client/play/card_picture.h"

#include "absl/strings/str_cat.h"

namespace yearworm::play {
namespace {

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

}  // namespace yearworm::play

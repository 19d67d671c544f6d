#include "client/deck/card_sheets.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"

namespace yearworm::client {
namespace {

constexpr int kColumns = 3;
constexpr int kRows = kCardsPerSheet / kColumns;
constexpr int kCardMillimetres = 60;

// The grid is centred on the paper, so that it falls on itself when the sheet is turned over. Only
// the backs have lines to cut along: two sets would never quite meet.
constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>$0: Yearworm cards</title><style>
@page { size: $1; margin: 0 }
body { margin: 0; font-family: sans-serif; color: #000 }
.page { position: relative; height: 270mm; break-inside: avoid }
.page + .page { break-before: page }
.card { position: absolute; width: 60mm; height: 60mm; box-sizing: border-box; overflow: hidden }
.card svg { position: absolute; left: 7mm; top: 7mm; width: 46mm; height: 46mm }
.back .card { border: 0.1mm solid #bbb; padding: 3mm 4mm; text-align: center }
.back .card div { display: table; table-layout: fixed; width: 100%; height: 19mm }
.back .card span { display: table-cell; vertical-align: middle; line-height: 1.15;
                   overflow-wrap: anywhere }
.back .card b { display: block; font-size: 14mm; line-height: 15mm }
.title { font-style: italic }
@media screen { .page { height: 297mm; border-top: 1px dashed #999 } }
@media print { p { display: none } }
</style></head><body>
<p>Print on $1 paper at 100%, without margins, on both sides, flipping on the $2 edge.
Try pages 1 and 2 first.</p>
)";

std::string Escaped(absl::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

// Long names get smaller letters, down to what fits 200 characters.
std::string Name(absl::string_view style, absl::string_view text) {
  int width = 0;
  for (const unsigned char byte : text) {
    // From U+3000 on, most characters are twice as wide.
    if ((byte & 0xC0) != 0x80) width += byte >= 0xE3 ? 2 : 1;
  }
  const double millimetres = width <= 45    ? 4.2
                             : width <= 80  ? 3.3
                             : width <= 150 ? 2.5
                             : width <= 220 ? 2.1
                                            : 1.6;
  return absl::StrFormat(
      R"(<div><span class="%s" dir="auto" style="font-size:%.1fmm">%s</span></div>)", style,
      millimetres, Escaped(text));
}

std::string Placed(int column, int row, const SheetOptions& options, absl::string_view contents) {
  const double paper_width = options.letter ? 215.9 : 210;
  const double paper_height = options.letter ? 279.4 : 297;
  return absl::StrFormat("<div class=\"card\" style=\"left:%.2fmm;top:%.2fmm\">%s</div>\n",
                         paper_width / 2 + (column - kColumns / 2.0) * kCardMillimetres,
                         paper_height / 2 + (row - kRows / 2.0) * kCardMillimetres, contents);
}

}  // namespace

std::string CardSheets(absl::string_view deck_name, const std::vector<PrintedCard>& cards,
                       const SheetOptions& options) {
  std::string html = absl::Substitute(kHead, Escaped(deck_name), options.letter ? "letter" : "A4",
                                      options.flip_short_edge ? "short" : "long");
  for (size_t first = 0; first < cards.size(); first += kCardsPerSheet) {
    std::string fronts;
    std::string backs;
    const int count = static_cast<int>(std::min<size_t>(kCardsPerSheet, cards.size() - first));
    for (int place = 0; place < count; ++place) {
      const PrintedCard& card = cards[first + place];
      const int column = place % kColumns;
      const int row = place / kColumns;
      fronts += Placed(column, row, options, card.qr_svg);
      const std::string answer = absl::StrCat(Name("artist", card.artist), "<b>", card.year, "</b>",
                                              Name("title", card.title));
      backs += options.flip_short_edge ? Placed(column, kRows - 1 - row, options, answer)
                                       : Placed(kColumns - 1 - column, row, options, answer);
    }
    absl::StrAppend(&html, "<section class=\"page front\">\n", fronts,
                    "</section>\n<section class=\"page back\">\n", backs, "</section>\n");
  }
  return html + "</body></html>\n";
}

}  // namespace yearworm::client

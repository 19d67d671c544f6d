// Lays cards out on double-sided sheets, as one HTML page to print. Pure.
#ifndef YEARWORM_CLIENT_DECK_CARD_SHEETS_H_
#define YEARWORM_CLIENT_DECK_CARD_SHEETS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm::client {

struct PrintedCard {
  std::string title;
  std::string artist;
  int year = 0;
  // An SVG document, which goes into the page as it is.
  std::string qr_svg;
};

struct SheetOptions {
  // US Letter and not A4.
  bool letter = false;
  // The printer turns the sheet over its short edge and not its long one.
  bool flip_short_edge = false;
};

inline constexpr int kCardsPerSheet = 12;

// Odd pages have the codes, and even pages the answers, each behind its code.
std::string CardSheets(absl::string_view deck_name, const std::vector<PrintedCard>& cards,
                       const SheetOptions& options);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_CARD_SHEETS_H_

// Takes out of a name what web pages and other programs put around it. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_CLUTTER_H_
#define YEARWORM_SERVICES_DECK_IMPORT_CLUTTER_H_

#include <string>

#include "absl/strings/string_view.h"

namespace yearworm::deck {

// Without HTML tags and a terminal's colours, and with characters for HTML entities. What is not
// plainly markup stays, as in "R&B" and "I <3 U".
std::string WithoutMarkup(absl::string_view text);

// A tidied title without footnote marks, and without the quotes that an encyclopedia's table puts
// around it: `"Help!"[12]`, `"Penny Lane" / "Strawberry Fields Forever"`.
std::string PlainTitle(absl::string_view title);

// A tidied artist without footnote marks or YouTube's " - Topic", and with its article in front.
std::string PlainArtist(absl::string_view artist);

// Whether the name looks as if it lost letters, or was read in a wrong encoding, before the file
// was saved: "Caf�", "Mot?rhead", "BeyoncÃ©", "Êèíî". It can only be a guess, so such a name is
// never changed.
bool IsDamaged(absl::string_view name);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_CLUTTER_H_

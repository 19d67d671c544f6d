// Tells the commas that part artists from those inside one name. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_COMMON_TEXT_ARTIST_LISTS_H_
#define YEARWORM_SERVICES_COMMON_TEXT_ARTIST_LISTS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm {

// The parts of `credit` between its commas, with their spaces. A comma in brackets, in a number
// ("10,000 Maniacs") or after a backslash parts nothing.
std::vector<absl::string_view> SplitAtCommas(absl::string_view credit);

// The first artist of a list like "Queen, David Bowie", as a view of the start of `credit`. What is
// shaped like one name stays whole: "Earth, Wind & Fire", "Tyler, The Creator", "Lipps, Inc.".
// A band that is shaped like a list ("Black Country, New Road") cannot be told from one.
absl::string_view FirstListedArtist(absl::string_view credit);

// Whether `credit` lists people as a person would, "Ann Lee, Bo Ray & Cy Fox", and is no band's
// name.
bool IsListOfPeople(absl::string_view credit);

// "The Beatles" for "Beatles, The", as libraries write it for sorting. Any other name as it is.
std::string WithArticleInFront(absl::string_view name);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_TEXT_ARTIST_LISTS_H_

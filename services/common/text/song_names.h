// What makes two spellings the same title or artist. Pure and thread-safe; all text is UTF-8.
#ifndef YEARWORM_SERVICES_COMMON_TEXT_SONG_NAMES_H_
#define YEARWORM_SERVICES_COMMON_TEXT_SONG_NAMES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm {

// A key that is the same whatever the case, accents, punctuation, spacing, "&" for "and" or leading
// "The". A name made only of symbols keeps them, so only a blank name has an empty key.
std::string FoldName(absl::string_view name);

// FoldName() first, then the keys of the name's other readings: with its "The", and with "&", "!"
// and "$" as mere punctuation. Two names are the same if they share a key. None for a blank name.
std::vector<std::string> NameKeys(absl::string_view name);

// Like FoldName(), but keeps the asterisks of a censored word. Empty if there is no such word.
std::string CensoredKey(absl::string_view name);

// The title without "- Remastered 2011", "(Radio Edit)", "(feat. X)" and the like. Brackets that
// belong to the title stay.
std::string WithoutVersionSuffix(absl::string_view title);

// The key of a title without its version, its brackets and whatever follows a dash. Different songs
// can share it, as two parts of one work do.
std::string CoreTitleKey(absl::string_view title);

// The credit up to "feat.", "ft." and the like. Never splits at a comma or "&", which bands have in
// their names.
std::string WithoutGuests(absl::string_view credit);

// The outermost bracketed parts of `name`, with their brackets, as views into it.
std::vector<absl::string_view> BracketedParts(absl::string_view name);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_TEXT_SONG_NAMES_H_

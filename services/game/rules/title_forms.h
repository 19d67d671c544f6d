// The shorter forms of a title that still name its song (N4, N7). Pure and thread-safe.
#ifndef YEARWORM_SERVICES_GAME_RULES_TITLE_FORMS_H_
#define YEARWORM_SERVICES_GAME_RULES_TITLE_FORMS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm::game::rules {

// Adds `title` and its forms to `forms`, which stops growing at a fixed size. `artist` is the
// song's.
void AddTitleForms(absl::string_view title, absl::string_view artist,
                   std::vector<std::string>& forms);

// `title` without the brackets at its end, and what they hold. That is empty if there are none, or
// if it is a remark such as "Part 2", or if it is all that tells one "Main Title" from another.
struct Subtitled {
  std::string title;
  std::string subtitle;
};
Subtitled SplitSubtitle(absl::string_view title);

// The bracketed parts of a title or an artist that can be left out. Those inside a word cannot, as
// in "f(x)" and "(Un)Lucky".
std::vector<absl::string_view> OptionalBrackets(absl::string_view name);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_TITLE_FORMS_H_

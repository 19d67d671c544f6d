#include "services/deck/import/credits.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "services/common/text/artist_lists.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

// Enough of a cell to see how it is parted.
constexpr size_t kCreditSampleBytes = 1000;

std::vector<std::string> SplitAtBareCommas(absl::string_view credit) {
  std::vector<std::string> names;
  for (const absl::string_view part : SplitAtCommas(credit)) {
    if (!names.empty() && (absl::StartsWith(part, " ") || absl::StartsWith(part, "\u00A0"))) {
      absl::StrAppend(&names.back(), ",", part);
    } else {
      names.emplace_back(part);
    }
  }
  return names;
}

std::vector<std::string> SplitCommaList(absl::string_view credit, size_t artists) {
  std::vector<absl::string_view> parts = SplitAtCommas(credit);
  if (artists == 1) {
    parts = {credit};
  } else if (artists != parts.size() && !absl::StrContains(credit, "\\,")) {
    // Neither a count nor an escaped comma vouches for the parts.
    const absl::string_view first = FirstListedArtist(credit);
    parts = SplitAtCommas(credit.substr(first.size()));
    parts[0] = first;
  }
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const absl::string_view part : parts) {
    names.push_back(absl::StrReplaceAll(part, {{"\\,", ","}}));
  }
  return names;
}

// Data sets have lists as Python prints them, ['Queen', 'David Bowie'], or without the brackets.
// Returns what is between the outer quotes, or nothing.
absl::string_view InsidePrintedList(absl::string_view credit) {
  if (credit.size() < 3) return {};
  if (credit.front() == '\'' && credit.back() == '\'') return credit.substr(1, credit.size() - 2);
  const bool bracketed =
      credit.size() > 4 && ContainsAny(credit.substr(0, 2), {"['", "[\""}) && credit.back() == ']';
  return bracketed ? credit.substr(2, credit.size() - 4) : "";
}

}  // namespace

ArtistSeparator FindArtistSeparator(const Columns& columns, size_t artists, bool from_program) {
  // People write "Artist(s)" too, but only programs "Artist Name(s)".
  const std::string& key = columns.heading(artists).key;
  const bool of_export =
      ContainsAny(columns.Text(artists), {"(s)", "(n)"}) && ContainsAny(key, {"nam", "nom"});
  if (!from_program && !of_export && !absl::EndsWith(key, "s")) return ArtistSeparator::kNone;

  size_t semicolons = 0;
  size_t bare_commas = 0;
  size_t commas = 0;
  for (size_t row = 0; row < columns.rows(); ++row) {
    const absl::string_view cell = columns.At(row, artists).substr(0, kCreditSampleBytes);
    if (absl::StrContains(cell, ';')) {
      ++semicolons;
    } else if (absl::StrContains(cell, ',')) {
      ++(SplitAtBareCommas(cell).size() > 1 ? bare_commas : commas);
    }
  }
  // The Exportify that gives audio features never parts by ", ", however few lists a file has.
  for (size_t column = 0; column < columns.size() && of_export; ++column) {
    if (semicolons > 0 || columns.heading(column).key == "danceability") commas = 0;
  }
  if (commas > std::max(semicolons, bare_commas)) return ArtistSeparator::kComma;
  return bare_commas > semicolons ? ArtistSeparator::kBareComma : ArtistSeparator::kSemicolon;
}

std::vector<std::string> SplitCredit(absl::string_view credit, ArtistSeparator separator,
                                     absl::string_view uris) {
  if (absl::StrContains(credit, kListSeparator)) return absl::StrSplit(credit, kListSeparator);
  if (const absl::string_view inside = InsidePrintedList(credit); !inside.empty()) {
    const std::string list = absl::StrReplaceAll(
        inside,
        {{"', '", "\n"}, {"\", '", "\n"}, {"', \"", "\n"}, {"\", \"", "\n"}, {"\",\"", "\n"}});
    return absl::StrSplit(list, '\n');
  }
  if (separator == ArtistSeparator::kNone && !IsListOfPeople(credit)) return {std::string{credit}};
  if (separator == ArtistSeparator::kSemicolon || absl::StrContains(credit, ';')) {
    return absl::StrSplit(credit, ';');
  }
  if (separator == ArtistSeparator::kBareComma) return SplitAtBareCommas(credit);
  const std::vector<absl::string_view> around_uris = absl::StrSplit(uris, "spotify:");
  return SplitCommaList(credit, around_uris.size() - 1);
}

}  // namespace yearworm::deck

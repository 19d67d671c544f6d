#include "services/deck/import/layout.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "services/deck/import/columns.h"
#include "services/deck/import/export_csv.h"
#include "services/deck/import/refusals.h"
#include "services/deck/import/year_columns.h"
#include "services/deck/import/years.h"
#include "services/deck/song/links.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

// How far down the header may be.
constexpr size_t kMaxLeadingRows = 30;

bool IsSpotifyTrack(absl::string_view cell) {
  return absl::StartsWith(cell, "spotify:track:") ||
         (absl::StrContains(cell, "open.spotify.com/") && absl::StrContains(cell, "/track/"));
}

bool IsWebAddress(absl::string_view cell) {
  return absl::StartsWith(cell, "http://") || absl::StartsWith(cell, "https://");
}

bool IsNumber(absl::string_view cell) {
  return cell.find_first_not_of("0123456789.,:/- ") == absl::string_view::npos;
}

bool IsPlainYear(absl::string_view cell) {
  const YearReading reading = ReadYear(cell, kMaxYear);
  return reading.year != 0 && reading.doubt == nullptr;
}

// As two rows of songs do, and a header and the line above it do not.
bool HaveYearsInOneColumn(const Table& table, size_t row, size_t other) {
  for (size_t column = 0; column < table.Width(row); ++column) {
    if (IsPlainYear(table.At(row, column)) && IsPlainYear(table.At(other, column))) return true;
  }
  return false;
}

std::optional<size_t> FindHeader(const Table& table, const v1::ImportOptions& options) {
  const std::string title = ReadHeading(options.title_column()).key;
  const std::string artist = ReadHeading(options.artist_column()).key;
  for (size_t row = 0; row < std::min(table.rows(), kMaxLeadingRows); ++row) {
    bool has_title = false;
    bool has_artist = false;
    for (size_t column = 0; column < table.Width(row); ++column) {
      const Heading heading = ReadHeading(table.At(row, column));
      if (heading.key.empty() || IsDigits(heading.key)) continue;
      const bool is_artist = heading.key == artist;
      if (heading.key == title || (heading.role == Role::kTitle && !is_artist)) {
        has_title = true;
      } else if (is_artist || heading.role == Role::kArtist || heading.role == Role::kMainArtist) {
        has_artist = true;
      }
    }
    // "Name" by The Band would be a song.
    if (has_title && has_artist && (row == 0 || !HaveYearsInOneColumn(table, row, row - 1)))
      return row;
  }
  return std::nullopt;
}

// A header in unknown words is a first full row that has no years or links where the next has some.
std::optional<size_t> FindUnknownHeader(const Table& table) {
  const auto count = [&](size_t row, auto test) {
    size_t found = 0;
    for (size_t column = 0; column < table.Width(row); ++column) {
      found += !table.At(row, column).empty() && test(table.At(row, column)) ? 1 : 0;
    }
    return found;
  };
  const auto is_data = [](absl::string_view cell) {
    return IsPlainYear(cell) || IsSpotifyTrack(cell) || IsWebAddress(cell);
  };
  const auto is_known = [](absl::string_view cell) {
    const Role role = ReadHeading(cell).role;
    return role == Role::kTitle || role == Role::kArtist;
  };
  for (size_t row = 0; row < std::min(table.rows(), kMaxLeadingRows); ++row) {
    if (table.Width(row) < std::min<size_t>(2, table.columns())) continue;
    if (count(row, is_data) > 0) return std::nullopt;
    if (count(row, is_known) > 0) return row;
    if (row + 1 == table.rows() || table.Width(row) < table.Width(row + 1)) return std::nullopt;
    return count(row + 1, is_data) > 0 ? std::optional(row) : std::nullopt;
  }
  return std::nullopt;
}

// Exportify's headings follow its user's language, but its columns keep their order.
void RecognizeExportify(Columns& columns, Layout& layout) {
  const auto holds = [&](size_t column, absl::string_view prefix) {
    return columns.Share(column, [&](auto cell) { return absl::StartsWith(cell, prefix); }) > 0.5;
  };
  for (size_t column = 0; column < columns.size() && layout.artist_uris == kNoColumn; ++column) {
    if (holds(column, "spotify:artist:")) layout.artist_uris = column;
  }
  if (layout.artist_uris != 2 || !holds(0, "spotify:") || !holds(4, "spotify:album:")) return;
  columns.SetRole(1, Role::kTitle);
  columns.SetRole(3, Role::kArtist);
  columns.SetRole(5, Role::kAlbum);
  if (!holds(6, "spotify:artist:")) return;
  columns.SetRole(7, Role::kAlbumArtist);
  if (columns.Share(8, IsPlainYear) > 0.5) columns.SetRole(8, Role::kYear);
  const auto is_boolean = [](absl::string_view cell) { return cell == "true" || cell == "false"; };
  if (columns.Share(14, is_boolean) > 0.5) columns.SetRole(14, Role::kExplicit);
}

// The column that `option` names, or else the one whose heading is surest for `role`, if any.
absl::StatusOr<size_t> FindNames(const Columns& columns, Role role, absl::string_view what,
                                 absl::string_view option, size_t taken) {
  const std::string flag = absl::StrCat("--", what, "-column");
  if (!option.empty()) return columns.Named(option, flag);
  size_t best = kNoColumn;
  size_t rival = kNoColumn;
  const std::vector<size_t> candidates = columns.WithRole(role);
  for (const size_t column : candidates) {
    const int rank = columns.heading(column).rank;
    const double words = columns.Share(column, [](auto cell) { return !IsNumber(cell); });
    // "Track" may head numbers, and a surer heading nothing at all.
    const bool numbers = rank >= 2 && words < 0.1 && (columns.rows() > 3 || candidates.size() > 1);
    if (column == taken || numbers) continue;
    if (best == kNoColumn || columns.IsEmpty(best) ||
        (rank < columns.heading(best).rank && !columns.IsEmpty(column))) {
      best = column;
      rival = kNoColumn;
    } else if (rank == columns.heading(best).rank && words > 0 && !columns.AreEqual(best, column)) {
      rival = column;
    }
  }
  if (rival == kNoColumn) return best;
  return AmbiguousColumn(absl::StrCat("Both ", columns.Name(best), " and ", columns.Name(rival),
                                      " could be the ", what, ". Choose one with ", flag, "."));
}

// Without headings, of two columns of words the artists' is the one that plainly repeats itself.
void GuessNames(const Columns& columns, Layout& layout) {
  std::vector<std::pair<size_t, size_t>> worded;
  for (size_t column = 0; column < columns.size(); ++column) {
    absl::flat_hash_set<absl::string_view> distinct;
    const double words = columns.Share(column, [&](absl::string_view cell) {
      distinct.insert(cell);
      return !IsNumber(cell) && !IsSpotifyTrack(cell) && !IsWebAddress(cell) && !IsSpotifyId(cell);
    });
    if (words > 0.5 && column != layout.title && column != layout.artist) {
      worded.emplace_back(distinct.size(), column);
    }
  }
  std::sort(worded.begin(), worded.end());
  const size_t rows = std::min(columns.rows(), Columns::kSampleRows);
  if (layout.title != kNoColumn || layout.artist != kNoColumn) {
    if (worded.size() == 1)
      (layout.title == kNoColumn ? layout.title : layout.artist) = worded[0].second;
  } else if (worded.size() == 2 && rows >= 30 && worded[0].first * 100 <= worded[1].first * 85 &&
             worded[0].first * 4 >= rows && worded[1].first * 10 >= rows * 9) {
    layout.artist = worded[0].second;
    layout.title = worded[1].second;
    layout.warnings.push_back(
        absl::StrCat("The file has no header. ", columns.Name(layout.title),
                     " was taken for the title and ", columns.Name(layout.artist),
                     " for the artist; if not, use --title-column and --artist-column."));
  }
}

absl::Status FindTitleAndArtist(const Columns& columns, const v1::ImportOptions& options,
                                Layout& layout) {
  if (!options.artist_column().empty()) {
    ASSIGN_OR_RETURN(layout.artist, columns.Named(options.artist_column(), "--artist-column"));
  }
  ASSIGN_OR_RETURN(layout.title, FindNames(columns, Role::kTitle, "title", options.title_column(),
                                           layout.artist));
  ASSIGN_OR_RETURN(layout.artist, FindNames(columns, Role::kArtist, "artist",
                                            options.artist_column(), layout.title));
  if (layout.artist == kNoColumn) layout.artist = columns.FirstWithRole(Role::kMainArtist);
  if (!layout.has_header && (layout.title == kNoColumn || layout.artist == kNoColumn)) {
    GuessNames(columns, layout);
  }
  if (layout.title != kNoColumn && layout.title == layout.artist) {
    return BadImportOption("--title-column and --artist-column name the same column.");
  }
  if (layout.title != kNoColumn && layout.artist != kNoColumn) return absl::OkStatus();
  if (!layout.has_header) {
    return AmbiguousColumn(absl::StrCat(
        "The file has no header that says which column is the title and which the artist. Give "
        "their numbers with --title-column and --artist-column. It has ",
        columns.List(), "."));
  }
  const bool both = layout.title == layout.artist;
  const absl::string_view what = layout.title == kNoColumn ? "title" : "artist";
  return ColumnNotFound(absl::StrCat(
      "No column is headed like the ", what, both ? " or the artist" : "", ". Choose with --", what,
      "-column", both ? " and --artist-column" : "", " among ", columns.List(), "."));
}

void FindArtistLists(const Sheet& sheet, const Columns& columns, const v1::ImportOptions& options,
                     Layout& layout) {
  if (options.artist_column().empty()) {
    layout.further_artists = columns.WithRole(Role::kFurtherArtist);
  }
  // Nobody types links or ISRCs, and whoever pastes them has the artists from the same place.
  const bool from_program = sheet.from_program || !layout.links.empty() || layout.isrc != kNoColumn;
  layout.artist_separator = layout.artist_uris != kNoColumn
                                ? ArtistSeparator::kComma
                                : FindArtistSeparator(columns, layout.artist, from_program);
}

absl::StatusOr<std::vector<size_t>> FindLinks(const Columns& columns, absl::string_view option,
                                              Layout& layout) {
  std::vector<size_t> links;
  if (absl::EqualsIgnoreCase(option, "none")) return links;
  if (!option.empty()) {
    ASSIGN_OR_RETURN(const size_t column, columns.Named(option, "--link-column"));
    return std::vector{column};
  }
  for (size_t column = 0; column < columns.size() && links.size() < 10; ++column) {
    if (column == layout.title || column == layout.artist) continue;
    const Role role = columns.heading(column).role;
    // "Spotify Popularity" and "YouTube Views" are headed like links.
    const auto could_be_link = [](absl::string_view cell) {
      return !IsNumber(cell) && (cell.size() >= 18 || ContainsAny(cell, {"/", ":"}));
    };
    const bool unheaded = role == Role::kUnknown || role == Role::kId;
    if ((role == Role::kLink && columns.Share(column, could_be_link) > 0) ||
        (role == Role::kId && columns.Share(column, IsSpotifyId) > 0.8) ||
        (unheaded && columns.Share(column, IsSpotifyTrack) > 0.5) ||
        (!layout.has_header && columns.Share(column, IsWebAddress) > 0.5)) {
      links.push_back(column);
    } else if (columns.heading(column).key == "link" && !columns.IsEmpty(column)) {
      layout.warnings.push_back(absl::StrCat(
          columns.Name(column),
          " holds no web addresses, so it was left out. A link must be a cell's text."));
    }
  }
  return links;
}

bool IsOwnExport(const Columns& columns) {
  std::string header;
  for (size_t column = 0; column < columns.size(); ++column) {
    absl::StrAppend(&header, columns.Text(column), ",");
  }
  return IsExportCsvHeader(header);
}

}  // namespace

bool HasHeader(const Table& table, const v1::ImportOptions& options) {
  return FindHeader(table, options).has_value();
}

absl::StatusOr<Layout> FindLayout(const Sheet& sheet, const v1::ImportOptions& options,
                                  int this_year) {
  std::optional<size_t> header = sheet.starts_with_header ? 0 : FindHeader(sheet.table, options);
  if (!header) header = FindUnknownHeader(sheet.table);
  Layout layout = {.first_row = header ? *header + 1 : 0, .has_header = header.has_value()};
  if (layout.first_row >= sheet.table.rows()) {
    return NoSongs(header ? "The file has a header, but no songs." : "The file is empty.");
  }
  Columns columns(sheet.table, layout.first_row);
  layout.own_export = IsOwnExport(columns);
  if (!layout.own_export) RecognizeExportify(columns, layout);

  RETURN_IF_ERROR(FindTitleAndArtist(columns, options, layout));
  RETURN_IF_ERROR(FindYearColumns(columns, options, this_year, layout));
  ASSIGN_OR_RETURN(layout.links, FindLinks(columns, options.link_column(), layout));
  if (options.tags_column().empty()) {
    layout.tags = columns.FirstWithRole(Role::kTags);
    if (layout.tags == kNoColumn) layout.list_tags = sheet.tags;
  } else if (!absl::EqualsIgnoreCase(options.tags_column(), "none")) {
    ASSIGN_OR_RETURN(layout.tags, columns.Named(options.tags_column(), "--tags-column"));
  }
  layout.album = columns.FirstWithRole(Role::kAlbum);
  layout.album_artist = columns.FirstWithRole(Role::kAlbumArtist);
  layout.album_type = columns.FirstWithRole(Role::kAlbumType);
  layout.kind = columns.FirstWithRole(Role::kKind);
  layout.main_artist = columns.FirstWithRole(Role::kMainArtist);
  if (layout.main_artist == layout.artist) layout.main_artist = kNoColumn;
  layout.other_titles = columns.FirstWithRole(Role::kOtherTitles);
  layout.other_artists = columns.FirstWithRole(Role::kOtherArtists);
  layout.preview_source = columns.FirstWithRole(Role::kPreviewSource);
  layout.work = columns.FirstWithRole(Role::kWork);
  layout.explicit_lyrics = columns.FirstWithRole(Role::kExplicit);
  layout.clean_lyrics = columns.FirstWithRole(Role::kClean);
  layout.year_doubt = columns.FirstWithRole(Role::kYearDoubt);
  layout.corrected_fields = columns.FirstWithRole(Role::kCorrectedFields);
  layout.isrc = columns.FirstWithRole(Role::kIsrc);
  layout.disambiguation = columns.FirstWithRole(Role::kDisambiguation);
  FindArtistLists(sheet, columns, options, layout);

  const auto describe = [&](absl::string_view what, size_t column) {
    if (column == kNoColumn) return;
    absl::StrAppend(&layout.description, "; ", what, ": ", columns.Name(column));
  };
  describe("title", layout.title);
  describe("artist", layout.artist);
  for (const size_t column : layout.further_artists) describe("artist", column);
  for (const YearColumn& years : layout.years) describe("year", years.column);
  for (const size_t column : layout.links) describe("link", column);
  describe("tags", layout.tags);
  describe("explicit", layout.explicit_lyrics);
  describe("ISRC", layout.isrc);
  return layout;
}

}  // namespace yearworm::deck

#include "services/deck/import/row_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/common/text/song_names.h"
#include "services/deck/import/clutter.h"
#include "services/deck/import/credits.h"
#include "services/deck/import/doubts.h"
#include "services/deck/import/export_csv.h"
#include "services/deck/import/year_columns.h"
#include "services/deck/song/corrections.h"
#include "services/deck/song/links.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

// More than any cell of a valid song, even a list of names in four-byte characters.
constexpr size_t kMaxCellBytes = size_t{32} << 10;

// A spreadsheet writes "true" in its user's language.
bool SaysYes(absl::string_view cell) {
  return !cell.empty() &&
         absl::StrContains(
             " true 1 1.0 yes y x e explicit wahr ja vrai oui verdadero sí si sì vero "
             "verdadeiro sim waar sant sann sand tosi prawda tak истина да ",
             absl::StrCat(" ", LowerCase(cell), " "));
}

bool SaysNo(absl::string_view cell) {
  return !cell.empty() && absl::StrContains(
                              " false 0 0.0 no n clean cleaned notexplicit falsch nein faux non "
                              "falso não onwaar nee "
                              "falskt usann falsk nej nei epätosi ei fałsz nie ложь нет ",
                              absl::StrCat(" ", LowerCase(cell), " "));
}

bool IsPlaceholder(absl::string_view cell) {
  const std::string lower = absl::AsciiStrToLower(cell.substr(0, 8));
  for (const char* placeholder : {"", "-", "?", "n/a", "#n/a", "na", "nan", "null", "none"}) {
    if (lower == placeholder) return true;
  }
  return false;
}

}  // namespace

RowReader::RowReader(const Sheet& sheet, const Layout& layout, int this_year)
    : table_(sheet.table), layout_(layout), this_year_(this_year) {
  if (layout.explicit_lyrics != kNoColumn && layout.clean_lyrics == kNoColumn) {
    bool any_yes = false, any_no = false;
    for (size_t row = layout.first_row; row < table_.rows() && !any_no; ++row) {
      const std::string mark = Text(row, layout.explicit_lyrics);
      any_yes = any_yes || SaysYes(mark);
      any_no = SaysNo(mark);
    }
    blank_is_clean_ = any_yes && !any_no;
  }
  if (!sheet.cells_can_shift) return;
  // The header's width, unless most rows are wider.
  std::vector<size_t> widths;
  for (size_t row = layout.first_row; row < table_.rows(); ++row) {
    widths.push_back(table_.WrittenWidth(row));
  }
  const auto middle = widths.begin() + (widths.size() - 1) / 2;
  std::nth_element(widths.begin(), middle, widths.end());
  max_width_ = std::max(layout.has_header ? table_.WrittenWidth(layout.first_row - 1) : 0,
                        widths.size() >= 3 || !layout.has_header ? *middle : 0);
}

std::string RowReader::Repaired(size_t row, size_t column) const {
  absl::string_view cell = WithoutFormulaGuard(table_.At(row, column).substr(0, kMaxCellBytes));
  if (layout_.own_export) return std::string{cell};
  // Programs write ="007" to keep a spreadsheet from making a number of it.
  if (cell.size() > 3 && absl::StartsWith(cell, "=\"") && cell.find('"', 2) == cell.size() - 1) {
    cell = cell.substr(2, cell.size() - 3);
  }
  return WithoutMarkup(cell);
}

std::string RowReader::Text(size_t row, size_t column) const {
  return column == kNoColumn ? "" : TidyText(Repaired(row, column));
}

std::vector<std::string> RowReader::Entries(size_t row, size_t column,
                                            absl::string_view separators) const {
  if (table_.At(row, column).empty()) return {};
  const std::string cell = Repaired(row, column);
  if (layout_.own_export) return SplitExportedList(cell);
  if (absl::StrContains(cell, kListSeparator)) separators = {&kListSeparator, 1};
  std::vector<std::string> entries;
  for (const auto entry :
       absl::StrSplit(cell, absl::ByAnyChar(separators), absl::SkipWhitespace())) {
    // One too many is enough to tell that there are too many.
    if (entries.size() > kMaxListEntries) break;
    entries.emplace_back(entry);
  }
  return entries;
}

std::string RowReader::FaultOf(size_t row, int year) const {
  if (table_.Fault(row) != nullptr) return table_.Fault(row);
  const auto repeats_header = [&](size_t column) {
    return absl::StripPrefix(table_.At(row, column), "\uFEFF") ==
           table_.At(layout_.first_row - 1, column);
  };
  if (layout_.has_header && year == 0 && repeats_header(layout_.title) &&
      repeats_header(layout_.artist)) {
    return "The row repeats the header.";
  }
  // A year in its place proves that the cells before it are in theirs.
  const bool names_in_place =
      year != 0 && layout_.years[0].column > std::max(layout_.title, layout_.artist);
  if (table_.Width(row) > max_width_ && !names_in_place) {
    return "The row has more cells than the others. Put quotes around a name that has the "
           "separator in it.";
  }
  const std::string kind = absl::AsciiStrToLower(table_.At(row, layout_.kind));
  bool spoken = kind == "episode" || kind == "podcast" || kind == "audiobook";
  for (const size_t column : layout_.links) {
    spoken = spoken || absl::StartsWith(table_.At(row, column), "spotify:episode:");
  }
  spoken = spoken || (!layout_.own_export && table_.At(row, layout_.tags) == "Podcast");
  return spoken ? "It is a podcast or an audiobook, not a song." : "";
}

void RowReader::ReadArtists(size_t row, RowReading& reading) const {
  std::vector<std::string> names = {Repaired(row, layout_.artist)};
  if (!layout_.own_export) {
    names = SplitCredit(names[0], layout_.artist_separator, table_.At(row, layout_.artist_uris));
    for (const size_t column : layout_.further_artists) {
      if (!IsPlaceholder(table_.At(row, column))) names.push_back(Repaired(row, column));
    }
  }
  for (std::string& name : names) {
    name = layout_.own_export ? TidyText(name) : PlainArtist(TidyText(name));
  }
  std::erase(names, "");
  if (names.empty()) return;
  std::string joined = names[0];
  for (size_t i = 1; i < names.size(); ++i) {
    if (CountCharacters(joined) + 2 + CountCharacters(names[i]) > kMaxNameCharacters) {
      reading.warnings.push_back(absl::StrCat("Only the first ", i, " of the ", names.size(),
                                              " artists fit in ", kMaxNameCharacters,
                                              " characters."));
      break;
    }
    absl::StrAppend(&joined, ", ", names[i]);
  }
  reading.song.set_artist(std::move(joined));
  std::string main_artist = Text(row, layout_.main_artist);
  if (main_artist.empty() && names.size() > 1) main_artist = WithoutGuests(names[0]);
  reading.song.set_main_artist(std::move(main_artist));
}

int RowReader::ReadYearOf(size_t row, RowReading& reading) const {
  std::string unreadable;
  for (const YearColumn& column : layout_.years) {
    const std::string cell = Text(row, column.column);
    const YearReading year = ReadYearCell(cell, column, this_year_);
    if (year.year != 0) {
      if (year.doubt != nullptr) reading.year_remark = year.doubt;
      return year.year;
    }
    if (!IsPlaceholder(cell) && cell.find_first_not_of("0-") != std::string::npos)
      unreadable = cell;
  }
  reading.year_remark = unreadable.empty() ? "The song has no year."
                                           : absl::StrCat(Quoted(unreadable), " is not a year.");
  return 0;
}

void RowReader::ReadLinks(size_t row, RowReading& reading) const {
  v1::Song& song = reading.song;
  std::string complaint;
  bool spotify_complaint = false;
  for (const size_t column : layout_.links) {
    for (const std::string& entry : Entries(row, column, "|\n")) {
      // A search is what a deck's export shows for a song without links.
      if (IsPlaceholder(entry) || absl::StartsWith(entry, kSpotifySearchPrefix)) continue;
      absl::StatusOr<std::string> link = NormalizeLink(entry);
      if (link.ok()) {
        if (song.links_size() < kMaxListEntries) song.add_links(*std::move(link));
      } else if (!spotify_complaint) {
        complaint = MessageOf(link.status());
        spotify_complaint = absl::StrContains(entry, "spoti") || !absl::StrContains(entry, "://");
      }
    }
  }
  // Links that open other apps matter only to a song that has nothing else.
  if (!complaint.empty() && (spotify_complaint || song.links().empty())) {
    reading.warnings.push_back(absl::StrCat(complaint, " The song is kept without that link."));
  }

  song.set_preview_source(Text(row, layout_.preview_source));
  for (absl::string_view link : song.links()) {
    if (layout_.preview_source == kNoColumn && absl::ConsumePrefix(&link, kDeezerTrackPrefix) &&
        IsPreviewSource(absl::StrCat("deezer:", link))) {
      song.set_preview_source(absl::StrCat("deezer:", link));
    }
  }
  if (!song.preview_source().empty() && !IsPreviewSource(song.preview_source())) {
    reading.warnings.push_back(
        absl::StrCat("The preview source ", Quoted(song.preview_source()),
                     " is neither deezer:ID nor itunes:ID, and is left out."));
    song.clear_preview_source();
  }
}

void RowReader::ReadLabels(size_t row, RowReading& reading) const {
  v1::Song& song = reading.song;
  bool left_out = false;
  const auto keep = [&](std::string entry, size_t limit, auto& list) {
    const bool fits = list.size() < kMaxListEntries && CountCharacters(entry) <= limit;
    if (fits) list.Add(std::move(entry));
    left_out = left_out || !fits;
  };
  for (const std::string& tag : Entries(row, layout_.tags, ",;|")) {
    keep(NormalizeTag(tag), kMaxTagCharacters, *song.mutable_tags());
  }
  for (const absl::string_view tag :
       absl::StrSplit(layout_.list_tags, kListSeparator, absl::SkipWhitespace())) {
    keep(NormalizeTag(tag), kMaxTagCharacters, *song.mutable_tags());
  }
  for (const std::string& title : Entries(row, layout_.other_titles, "|")) {
    keep(TidyText(title), kMaxNameCharacters, *song.mutable_other_titles());
  }
  for (const std::string& artist : Entries(row, layout_.other_artists, "|")) {
    keep(TidyText(artist), kMaxNameCharacters, *song.mutable_other_artists());
  }
  if (left_out) {
    reading.warnings.emplace_back(
        "Some tags or other spellings are left out: too many, or too long.");
  }
}

void RowReader::ReadRecording(size_t row, RowReading& reading) const {
  v1::Song& song = reading.song;
  const std::string mark = Text(row, layout_.explicit_lyrics);
  song.set_explicit_lyrics(SaysYes(mark));
  song.set_clean_lyrics(!song.explicit_lyrics() &&
                        (SaysNo(mark) || SaysYes(Text(row, layout_.clean_lyrics)) ||
                         (mark.empty() && blank_is_clean_)));
  for (const std::string& field : Entries(row, layout_.corrected_fields, "|")) {
    NoteCorrection(field, song);
  }
  song.set_disambiguation(Shortened(Text(row, layout_.disambiguation), kMaxNameCharacters));
  const std::vector<std::string> codes = Entries(row, layout_.isrc, ",;|");
  if (!codes.empty() && !IsPlaceholder(codes[0])) {
    song.set_isrc(NormalizeIsrc(codes[0]));
    if (song.isrc().empty()) {
      reading.warnings.push_back(
          absl::StrCat(Quoted(codes[0]), " is not an ISRC, and is left out."));
    }
  }
  reading.source.album = Text(row, layout_.album);
  reading.source.work = Text(row, layout_.work);
}

void RowReader::CheckNames(size_t row, RowReading& reading) const {
  for (const auto& [name, column] : {std::pair{&reading.song.title(), layout_.title},
                                     std::pair{&reading.song.artist(), layout_.artist}}) {
    const absl::string_view cell = table_.At(row, column).substr(0, kMaxCellBytes);
    // Tidying has taken control characters out of the name, so the cell is judged too.
    if (IsDamaged(*name) || IsDamaged(cell)) {
      reading.warnings.push_back(absl::StrCat(
          Quoted(*name),
          " looks damaged: the file has wrong signs where letters were, as when it was once "
          "read in a wrong encoding. Correct it in the file, or with `yearworm deck edit`."));
      return;
    }
  }
}

RowReading RowReader::Read(size_t row) const {
  RowReading reading;
  v1::Song& song = reading.song;
  song.set_title(Text(row, layout_.title));
  if (!layout_.own_export) song.set_title(PlainTitle(song.title()));
  ReadArtists(row, reading);
  const int year = ReadYearOf(row, reading);
  reading.fault = FaultOf(row, year);
  if (!reading.fault.empty()) return reading;
  ReadLinks(row, reading);
  ReadLabels(row, reading);
  ReadRecording(row, reading);
  CheckNames(row, reading);

  song.set_year(year == 0 ? kMinYear : year);
  absl::StatusOr<v1::Song> normal = NormalizeSong(song);
  if (!normal.ok()) {
    reading.fault = MessageOf(normal.status());
    return reading;
  }
  song = *std::move(normal);
  song.set_year(year);
  if (year != 0 && layout_.year_doubt != kNoColumn) {
    reading.year_remark = Text(row, layout_.year_doubt);
  } else if (reading.year_remark.empty()) {
    reading.year_remark =
        DoubtAbout({song.title(), reading.source.album, Text(row, layout_.album_artist),
                    Text(row, layout_.album_type), year},
                   this_year_);
  }
  reading.source.doubtful_year = year != 0 && !reading.year_remark.empty();
  return reading;
}

}  // namespace yearworm::deck
